#include "backends/kernels/operators/operators.h"

#include <algorithm>

namespace conformance::kernels {

const Operators& all_operators() {
  static const Operators all = [] {
    Operators operators;
    for (const auto family :
         {cast_operators, convolution_operators, elementwise_operators, indexing_operators,
          matrix_operators, movement_operators, normalization_operators, pooling_operators,
          reduction_operators, resize_operators, row_operators, shape_operators, unary_operators}) {
      for (const Operator& member : family()) operators.push_back(member);
    }
    return operators;
  }();
  return all;
}

const Operator* find_operator(const Node& node) {
  if (node.domain != kDefaultDomain) return nullptr;
  const auto found = std::ranges::find(all_operators(), node.op, &Operator::name);
  if (found == all_operators().end()) return nullptr;
  require<Unsupported>(node.version >= found->first_version && node.version <= found->last_version,
                       "no kernel for {}-{}, only for versions {} to {}", node.op, node.version,
                       found->first_version, found->last_version);
  return &*found;
}

}  // namespace conformance::kernels

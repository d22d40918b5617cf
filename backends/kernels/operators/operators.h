#pragma once

#include "backends/kernels/operators/lowering.h"

namespace conformance::kernels {

// An operator of the default domain, in the versions whose meaning its kernel implements.
struct Operator {
  std::string name;
  int first_version;
  int last_version;
  std::function<void(Lowering&)> lower;
};

using Operators = std::vector<Operator>;

const Operators& all_operators();
// Null if no kernel bears the node's name. Throws Unsupported if one does, for other versions.
const Operator* find_operator(const Node& node);

Operators cast_operators();
Operators convolution_operators();
Operators elementwise_operators();
Operators indexing_operators();
Operators matrix_operators();
Operators movement_operators();
Operators normalization_operators();
Operators pooling_operators();
Operators reduction_operators();
Operators resize_operators();
Operators row_operators();
Operators shape_operators();
Operators unary_operators();

}  // namespace conformance::kernels

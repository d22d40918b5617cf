#include <utility>

#include "reference/ops/math/elementwise.h"
#include "reference/ops/math/families.h"
#include "reference/ops/math/ranking.h"

namespace conformance {
namespace {

constexpr Ambiguity kMaxNan{"max_nan", "Max and Min skip NaN", false};

Shape common_shape(const Call& call) {
  Shape shape = call.tracked(0).shape();
  for (int64_t i = 1; i < call.input_count(); ++i) {
    const Shape& next = call.tracked(i).shape();
    require(call.version() >= 8 || next == shape,
            "before opset 8 the shapes must be equal, not {} and {}", shape, next);
    shape = broadcast_shapes(shape, next);
  }
  return shape;
}

template <Number (*combine)(const Call&, const Lane&)>
Outputs across_inputs(const Call& call) {
  TensorBuilder y(call.tracked(0).dtype(), common_shape(call));
  std::vector<std::pair<Tensor, Broadcast>> inputs;
  for (const Value& input : call.values()) {
    inputs.emplace_back(input.tensor(), Broadcast(input.tensor().shape(), y.shape()));
  }
  call.parallel_for(y.size(), 16 * call.input_count(), [&](int64_t begin, int64_t end) {
    Lane lane;
    for (int64_t i = begin; i < end; ++i) {
      lane.clear();
      for (const auto& [input, to_input] : inputs) lane.push_back(number_at(input, to_input(i)));
      store(y, i, combine(call, lane));
    }
  });
  return {std::move(y).finish()};
}

Outputs sum(const Call& call) {
  if (call.input_count() != 2 || !wants_plain_floats(call)) return across_inputs<sum_of>(call);
  return map_plain_floats(call, {call.tracked(0), call.tracked(1), common_shape(call)},
                          std::plus());
}

template <Extreme extreme>
Number extreme_of(const Call& call, const Lane& lane) {
  return ranked_value(lane, position_of(call, lane, extreme, kMaxNan));
}

}  // namespace

void register_variadic_operators(Registry& registry) {
  registry.add("Max", {1, 6, 8, 12, 13}, across_inputs<extreme_of<Extreme::Largest>>);
  registry.add("Mean", {1, 6, 8, 13}, across_inputs<mean_of>);
  registry.add("Min", {1, 6, 8, 12, 13}, across_inputs<extreme_of<Extreme::Smallest>>);
  registry.add("Sum", {1, 6, 8, 13}, sum);
}

}  // namespace conformance

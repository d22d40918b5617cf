#include "runner/noise/worst_case.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/core/require.h"
#include "reference/node_traits.h"
#include "reference/ops/tensor/movement.h"
#include "runner/verdict/magnitude.h"

namespace conformance {
namespace {

// The bound of a long sum can also be infinite merely because it is a worst case.
bool is_near_overflow(const Call& call, const CallTraits& traits) {
  constexpr double kMargin = 4;
  const bool multiplies =
      traits.summation == Summation::Products || traits.summation == Summation::Gated;
  const double first = largest_magnitude_of(call.tracked(0));
  const double second =
      multiplies && call.has_input(1) ? largest_magnitude_of(call.tracked(1)) : first;
  const double term = kMargin * std::max({first * second, first, second});
  const double largest_sum = largest_finite(std::min(call.precision(), Precision::Float32));
  return term > largest_finite(call.precision()) ||
         term * static_cast<double>(traits.terms) > largest_sum;
}

Tensor rotated(const Tensor& x, int64_t axis) {
  std::vector<int64_t> positions(x.dim(axis));
  for (size_t i = 0; i < positions.size(); ++i) positions[i] = (i + 1) % positions.size();
  return take_along(x, axis, positions);
}

// Partial sums may overflow in either direction; a single result only in its own.
Tensor overflowed(const Tensor& y, bool has_any_sign) {
  if (std::ranges::count(y.errors(), kUnbounded) == 0) return y;
  require<Unsupported>(is_float(y.dtype()), "its result has no bound");
  TensorBuilder result(y);
  for (int64_t i = 0; i < y.size(); ++i) {
    if (y.error(i) != kUnbounded) continue;
    result.set(i, has_any_sign ? std::nan("") : std::copysign(kUnbounded, y.number(i)));
  }
  return std::move(result).finish();
}

}  // namespace

Outputs with_worst_cases(const Call& call, Kernel kernel) {
  if (has_unordered_outputs(call.node())) {
    Outputs outputs = kernel(call);
    for (Value& output : outputs) output = rotated(output.tensor(), call.integer("axis"));
    return outputs;
  }
  const CallTraits traits = traits_of(call);
  const bool sums = traits.summation != Summation::None;
  if (sums && !is_near_overflow(call, traits)) return kernel(call);
  Outputs outputs = call.evaluate(kernel, call.values(), true);
  for (Value& output : outputs) {
    output = output.map_tensors([&](const Tensor& y) { return overflowed(y, sums); });
  }
  return outputs;
}

}  // namespace conformance

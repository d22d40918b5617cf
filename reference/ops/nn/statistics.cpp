#include "reference/ops/nn/statistics.h"

#include <algorithm>
#include <cmath>

#include "reference/core/memory_account.h"
#include "reference/geometry/axes.h"
#include "reference/numeric/arithmetic.h"

namespace conformance {

void for_each_population(const Call& call, const Tensor& x, const std::vector<int64_t>& axes,
                         Precision precision, const std::function<void(const Population&)>& visit) {
  if (x.size() == 0) return;
  Shape kept = x.shape();
  Shape reduced(x.rank(), 1);
  for (const int64_t axis : axes) std::swap(kept[axis], reduced[axis]);
  const Reservation scratch(element_count(kept) * sizeof(int64_t) +
                            element_count(reduced) * 2 * (sizeof(int64_t) + sizeof(Real)));
  const std::vector<int64_t> starts = offsets_within(kept, x.shape());
  const std::vector<int64_t> steps = offsets_within(reduced, x.shape());
  call.parallel_for(std::ssize(starts), 256 * std::ssize(steps), [&](int64_t begin, int64_t end) {
    Population population{.offsets = steps, .values = std::vector<Real>(steps.size())};
    for (population.index = begin; population.index < end; ++population.index) {
      for (size_t i = 0; i < steps.size(); ++i) {
        population.offsets[i] = starts[population.index] + steps[i];
        population.values[i] = cast_to(x.real(population.offsets[i]), precision);
      }
      visit(population);
    }
  });
}

Moments moments_of(const std::vector<Real>& values) {
  const auto count = static_cast<double>(values.size());
  Sum sum;
  double magnitude = 0;
  for (const Real value : values) {
    sum.add(value);
    magnitude += std::abs(value.value) / count;
  }
  Real mean = sum.total() / count;
  // A running mean rounds even where the sum would be exact.
  if (count > 1 && std::isfinite(mean.value) && std::isfinite(mean.error)) {
    mean.error = std::max(mean.error, gamma(std::ssize(values), mean.precision) * magnitude);
  }
  std::vector<Real> deviations = values;
  for (Real& deviation : deviations) deviation = deviation - mean;
  return {mean, sum_of_squares(deviations) / count};
}

Real sum_of_squares(const std::vector<Real>& values) {
  Sum sum;
  for (const Real value : values) sum.add(value * value);
  return sum.total();
}

Real standardize(Real x, Real mean, Real factor) {
  Real result = (x - mean) * factor;
  if (std::isfinite(result.value)) {
    result.error += gamma(3, result.precision) * std::abs(mean.value * factor.value);
  }
  return result;
}

Real add_bias(Real x, Real bias) {
  Real result = x + bias;
  if (std::isfinite(result.value) && result.error != 0) {
    result.error += rounding_error(bias.value, result.precision);
  }
  return result;
}

}  // namespace conformance

#include "runner/diagnose/spread.h"

#include <algorithm>
#include <cmath>

namespace conformance {
namespace {

double median_magnitude(const Tensor& tensor) {
  constexpr int64_t kSamples = 128;
  std::vector<double> magnitudes;
  for (int64_t i = 0; i < tensor.size(); i += tensor.size() / kSamples | 1) {
    const double magnitude = std::abs(tensor.number(i));
    if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
  }
  if (magnitudes.empty()) return 0;
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

}  // namespace

Spread spread_between(const Tensors& actual, const Tensors& computed, DType dtype,
                      int64_t most_samples) {
  constexpr Spread kUnrelated{kUnbounded, kUnbounded};
  if (!std::ranges::equal(actual, computed, have_same_shape_and_type)) return kUnrelated;
  Spread spread;
  double squares = 0;
  for (size_t t = 0; t < actual.size(); ++t) {
    if (actual[t].dtype() != dtype) {
      if (Agreement(actual[t], computed[t]).has_mismatch()) return kUnrelated;
      continue;
    }
    const double median = median_magnitude(computed[t]);
    for (int64_t i = 0; i < actual[t].size(); i += actual[t].size() / most_samples | 1) {
      const double got = actual[t].number(i);
      const double wanted = computed[t].number(i);
      if (std::isnan(computed[t].error(i)) || (std::isnan(got) && std::isnan(wanted))) continue;
      ++spread.count;
      if (got == wanted) continue;
      const double error = std::abs(got - wanted) / std::max(std::abs(wanted), median);
      if (!std::isfinite(error)) return kUnrelated;
      ++spread.differing;
      squares += error * error;
      spread.worst = std::max(spread.worst, error);
    }
  }
  spread.rms = spread.count > 0 ? std::sqrt(squares / spread.count) : 0;
  return spread;
}

}  // namespace conformance

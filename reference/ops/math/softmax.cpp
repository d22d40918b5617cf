#include "reference/ops/math/softmax.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"

namespace conformance {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
// The subtraction, and a rounded log2(e) and the product with it where exp is built on exp2.
constexpr double kShiftRoundings = 3;
// A division (5), and rescaling the partial sums of a one-pass softmax.
constexpr int64_t kNormalizingRoundings = 8;
// The logarithm's own budget, for an engine that takes it of the unshifted sum.
constexpr double kLogRoundings = 6;

// The lane's largest value, NaN included, with the sum of all its bounds.
Real peak_of(const std::vector<Real>& lane) {
  Real peak = -kInfinity;
  for (const Real x : lane) {
    if (std::isnan(x.value) || x.value > peak.value) peak.value = x.value;
    peak.error += x.error;
    peak.precision = std::max(peak.precision, x.precision);
  }
  return peak;
}

double unless_finite(double error) { return std::isfinite(error) ? 0 : error; }

// Any shift gives the same result, so the peak's own bound does not count.
Real shifted(Real x, Real peak) {
  const double value = x.value - peak.value;
  if (std::isinf(value)) return {value, unless_finite(x.error), peak.precision};
  return {value, x.error + kShiftRoundings * rounding_error(value, peak.precision), peak.precision};
}

Real log_of_shifted_sum(const std::vector<Real>& lane, Real peak) {
  Sum sum(peak.precision);
  for (const Real x : lane) sum.add(exp(shifted(x, peak)));
  return log(sum.total());
}

// Beside +infinity, the spec's formula gives the other elements 0 and its function body NaN.
std::vector<Real> without_finite_peak(const std::vector<Real>& lane, Real peak) {
  return mapped(lane, [&](const Real x) {
    const bool has_two_answers = peak.value == kInfinity && x.value != kInfinity;
    return Real(kNan, has_two_answers ? kUndefined : unless_finite(peak.error), peak.precision);
  });
}

double share(double part, double rest) {
  return part > 0 ? part / (part + std::max(rest, 0.0)) : 0;
}

}  // namespace

std::vector<Real> softmax(const std::vector<Real>& lane) {
  const Real peak = peak_of(lane);
  if (!std::isfinite(peak.value)) return without_finite_peak(lane, peak);

  std::vector<Real> weights;
  weights.reserve(lane.size());
  double total = 0;
  double total_error = 0;
  int64_t roundings = kNormalizingRoundings - 1;
  for (const Real x : lane) {
    const Real weight = weights.emplace_back(exp(shifted(x, peak)));
    total += weight.value;
    total_error += weight.error;
    if (weight.value > 0) ++roundings;
  }

  // A weight is in both the numerator and the sum. Real's division would count its error twice.
  for (Real& weight : weights) {
    if (weight.value == 0 && weight.error == 0) continue;
    const double value = weight.value / total;
    const double rest = total - weight.value;
    const double rest_error = total_error - weight.error;
    const double low = share(weight.value - weight.error, rest + rest_error);
    const double high = share(weight.value + weight.error, rest - rest_error);
    const double rounding =
        high * gamma(roundings, peak.precision) + rounding_error(0, peak.precision);
    weight.value = value;
    weight.error =
        std::isfinite(total_error) ? std::max(high - value, value - low) + rounding : total_error;
  }
  return weights;
}

std::vector<Real> log_softmax(const std::vector<Real>& lane) {
  const Real peak = peak_of(lane);
  if (!std::isfinite(peak.value)) return without_finite_peak(lane, peak);
  const Real log_sum = log_of_shifted_sum(lane, peak);
  return mapped(lane,
                [&](const Real x) { return x - Real(peak.value, 0, peak.precision) - log_sum; });
}

std::vector<Real> log_softmax_without_bounds(const std::vector<Real>& lane) {
  const Real peak = peak_of(lane);
  if (!std::isfinite(peak.value)) return without_finite_peak(lane, peak);
  double sum = 0;
  for (const Real x : lane) sum += std::exp(x.value - peak.value);
  const double log_sum = std::log(sum);
  std::vector<Real> result = lane;
  for (Real& x : result) x = {x.value - peak.value - log_sum, 0, peak.precision};
  return result;
}

Real log_sum_exp(const std::vector<Real>& lane) {
  const Real peak = peak_of(lane);
  if (!std::isfinite(peak.value)) return {peak.value, unless_finite(peak.error), peak.precision};
  Real result = Real(peak.value, 0, peak.precision) + log_of_shifted_sum(lane, peak);
  result.error += kLogRoundings * rounding_error(result.value, peak.precision);
  return result;
}

}  // namespace conformance

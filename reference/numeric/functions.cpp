#include "reference/numeric/functions.h"

#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"

namespace conformance {
namespace {

// The ULP counts are OpenCL's limits for single precision, which CUDA's and the usual CPU
// libraries stay within.
constexpr Budget kSqrt{3};
constexpr Budget kExp{3};
constexpr Budget kLog{3};
constexpr Budget kTanh{5};
constexpr Budget kErf{16};
constexpr Budget kPow{16};
// The spec writes exp(x) - 1, which keeps exp's 3 ULPs of 1 however small the result.
constexpr Budget kExpm1{3, 3};
// The spec writes log(1 + x), which rounds at 1.
constexpr Budget kLog1p{3, 1};
// Reducing the argument with a short pi leaves an absolute error near the zeros (1.1 in Eigen).
constexpr Budget kSinCos{4, 2};
// exp (3), an addition (0.5) and a division (2.5); or else 0.5 + 0.5 tanh(x / 2), which cancels.
constexpr Budget kSigmoid{6, 2};
// exp and log (3 each), with a rounding at 1 between them.
constexpr Budget kSoftplus{6, 2};
// One addition (0.5) and one division (2.5).
constexpr Budget kSoftsign{3};

// Engines evaluate functions of 16-bit types in float32 and round the result.
double budget_error(double magnitude, Budget budget, Precision precision) {
  const Precision library = std::min(precision, Precision::Float32);
  // A polynomial's terms underflow before its result does.
  const double half_ulp = magnitude * unit_roundoff(library) + rounding_error(0, library);
  const double error = 2 * (budget.ulps * half_ulp + budget.absolute * unit_roundoff(library));
  return precision == library ? error : error + 2 * rounding_error(magnitude, precision);
}

// `spread` is how far the operand's error can move the exact result.
Real result(double value, double spread, Budget budget, Precision precision) {
  if (!std::isfinite(value) || !std::isfinite(spread)) return {value, spread, precision};
  return {value, spread + budget_error(std::abs(value) + spread, budget, precision), precision};
}

bool may_have_overflowed(Real x) {
  return std::isfinite(x.value) && std::abs(x.value) + x.error > largest_finite(x.precision);
}

// For a formula that passes through a number near 1: an engine may round that to a 16-bit type.
Real with_rounding_at_one(Real y) {
  if (y.precision > Precision::Float32) y.error += 2 * unit_roundoff(y.precision);
  return y;
}

}  // namespace

Real monotonic(Real x, double (*f)(double), Budget budget) {
  const double value = f(x.value);
  if (!std::isfinite(x.error)) return {value, x.error, x.precision};
  double spread = 0;
  if (x.error > 0) {
    spread = std::max(gap_between(f(x.value - x.error), value),
                      gap_between(f(x.value + x.error), value));
  }
  if (may_have_overflowed(x)) {
    spread = std::max(spread, gap_between(f(std::copysign(kUnbounded, x.value)), value));
  }
  return result(value, spread, budget, x.precision);
}

Real lipschitz(Real x, double (*f)(double), double slope, Budget budget) {
  const double spread = slope * x.error + (may_have_overflowed(x) ? kUnbounded : 0);
  return result(f(x.value), spread, budget, x.precision);
}

Real sqrt(Real x) {
  if (x.value == 0 && x.error == 0) return x;
  if (x.value >= 0 && x.value < x.error && std::isfinite(x.error)) {
    // Below zero an engine gives NaN, which no bound admits; sums of squares never get there.
    return result(std::sqrt(x.value), std::sqrt(x.value + x.error), kSqrt, x.precision);
  }
  return monotonic(x, std::sqrt, kSqrt);
}

Real exp(Real x) {
  if (x.error == 0 && std::isinf(x.value)) return {std::exp(x.value), 0, x.precision};
  return monotonic(x, std::exp, kExp);
}

Real expm1(Real x) { return with_rounding_at_one(monotonic(x, std::expm1, kExpm1)); }
Real log(Real x) { return monotonic(x, std::log, kLog); }
Real log1p(Real x) { return with_rounding_at_one(monotonic(x, std::log1p, kLog1p)); }
Real sin(Real x) { return lipschitz(x, std::sin, 1, kSinCos); }
Real cos(Real x) { return lipschitz(x, std::cos, 1, kSinCos); }
Real tanh(Real x) { return monotonic(x, std::tanh, kTanh); }
Real erf(Real x) { return monotonic(x, std::erf, kErf); }

Real sigmoid(Real x) {
  return monotonic(x, [](double v) { return 1 / (1 + std::exp(-v)); }, kSigmoid);
}

Real softplus(Real x) {
  const auto f = [](double v) { return std::max(v, 0.0) + std::log1p(std::exp(-std::abs(v))); };
  return with_rounding_at_one(monotonic(x, f, kSoftplus));
}

Real softsign(Real x) {
  return monotonic(x, [](double v) { return v / (1 + std::abs(v)); }, kSoftsign);
}

Real pow(Real base, Real exponent) {
  const Precision precision = std::max(base.precision, exponent.precision);
  if (exponent.precision == Precision::Exact) exponent = rounded(exponent, precision);
  const double value = std::pow(base.value, exponent.value);
  const double inherited = base.error + exponent.error;
  if (!std::isfinite(inherited)) return {value, inherited, precision};

  // The power is monotonic in each operand on either side of a zero base.
  double spread = may_have_overflowed(base) ? kUnbounded : 0;
  if (inherited > 0) {
    const bool whole_power = exponent.error == 0 && exponent.value == std::trunc(exponent.value);
    const double low = base.value - base.error;
    const double high = base.value + base.error;
    const double lowest = whole_power || base.value < 0 ? low : std::max(low, 0.0);
    for (const double b : {lowest, std::clamp(0.0, low, high), high}) {
      for (const double e : {exponent.value - exponent.error, exponent.value + exponent.error}) {
        spread = std::max(spread, gap_between(std::pow(b, e), value));
      }
    }
  }
  return result(value, spread, kPow, precision);
}

}  // namespace conformance

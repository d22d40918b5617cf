#pragma once

#include <cstdint>
#include <limits>

namespace conformance {

// The arithmetic that a correct engine may use, finest first. An operation on two precisions is
// done in the coarser one, so constants and integers, which are Exact, adopt their partner's.
enum class Precision : uint8_t { Exact, Float64, Float32, Float16, BFloat16 };

// Two special error bounds. Both carry through arithmetic.
// Rounding may have changed the value beyond any bound that we can state.
inline constexpr double kUnbounded = std::numeric_limits<double>::infinity();
// The spec gives the element no value, so it is never judged.
inline constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

// A number, and how far from it the result of a correct engine may lie.
// The arithmetic is in numeric/arithmetic.h.
struct Real {
  double value = 0;
  double error = 0;
  Precision precision = Precision::Exact;

  constexpr Real() = default;
  constexpr Real(double value, double error = 0, Precision precision = Precision::Exact)
      : value(value), error(error), precision(precision) {}
};

// The largest relative error of one rounding, the reference's own in double included.
double unit_roundoff(Precision precision);

// The largest absolute error of one rounding of `value`. Engines may flush subnormal results to
// zero in every precision but Float16, whose subnormals are of everyday size.
double rounding_error(double value, Precision precision);

double largest_finite(Precision precision);

// Whether `value` is zero or a normal number of that precision.
bool is_representable(double value, Precision precision);

}  // namespace conformance

#pragma once

#include <bit>
#include <cfloat>
#include <cmath>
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

struct PrecisionTraits {
  int mantissa_bits;
  double roundoff;
  double smallest_normal;
  double underflow_error;
  double largest;
};

inline constexpr double kOwnRoundoff = 0x1p-53;
// In the order of Precision.
inline constexpr PrecisionTraits kPrecisionTraits[] = {
    {52, kOwnRoundoff, DBL_MIN, DBL_MIN, DBL_MAX},
    {52, 0x1p-53 + kOwnRoundoff, DBL_MIN, DBL_MIN, DBL_MAX},
    {23, 0x1p-24 + kOwnRoundoff, FLT_MIN, FLT_MIN, FLT_MAX},
    {10, 0x1p-11 + kOwnRoundoff, 0x1p-14, 0x1p-25, 65504},
    {7, 0x1p-8 + kOwnRoundoff, FLT_MIN, FLT_MIN, 0x1.fep127},
};

// These are inline since every operation on a Real goes through them.
inline const PrecisionTraits& traits_of(Precision precision) {
  return kPrecisionTraits[static_cast<int>(precision)];
}

// The largest relative error of one rounding, the reference's own in double included.
inline double unit_roundoff(Precision precision) { return traits_of(precision).roundoff; }

// The largest absolute error of one rounding of `value`. Engines may flush subnormal results to
// zero in every precision but Float16, whose subnormals are of everyday size.
inline double rounding_error(double value, Precision precision) {
  const PrecisionTraits& t = traits_of(precision);
  const double magnitude = std::abs(value);
  return magnitude < t.smallest_normal ? t.underflow_error : magnitude * t.roundoff;
}

inline double largest_finite(Precision precision) { return traits_of(precision).largest; }

// Whether `value` is zero or a normal number of that precision.
inline bool is_representable(double value, Precision precision) {
  const PrecisionTraits& t = traits_of(precision);
  const uint64_t dropped_bits = (uint64_t{1} << (52 - t.mantissa_bits)) - 1;
  if ((std::bit_cast<uint64_t>(value) & dropped_bits) != 0) return false;
  return value == 0 || (std::abs(value) >= t.smallest_normal && std::abs(value) <= t.largest);
}

}  // namespace conformance

#include "reference/core/real.h"

#include <bit>
#include <cfloat>
#include <cmath>

namespace conformance {
namespace {

struct Traits {
  int mantissa_bits;
  double roundoff;
  double smallest_normal;
  double underflow_error;
  double largest;
};

constexpr double kOwnRoundoff = 0x1p-53;
constexpr Traits kTraits[] = {
    {52, kOwnRoundoff, DBL_MIN, DBL_MIN, DBL_MAX},
    {52, 0x1p-53 + kOwnRoundoff, DBL_MIN, DBL_MIN, DBL_MAX},
    {23, 0x1p-24 + kOwnRoundoff, FLT_MIN, FLT_MIN, FLT_MAX},
    {10, 0x1p-11 + kOwnRoundoff, 0x1p-14, 0x1p-25, 65504},
    {7, 0x1p-8 + kOwnRoundoff, FLT_MIN, FLT_MIN, 0x1.fep127},
};

const Traits& traits(Precision precision) { return kTraits[static_cast<int>(precision)]; }

}  // namespace

double unit_roundoff(Precision precision) { return traits(precision).roundoff; }

double rounding_error(double value, Precision precision) {
  const Traits& t = traits(precision);
  const double magnitude = std::abs(value);
  return magnitude < t.smallest_normal ? t.underflow_error : magnitude * t.roundoff;
}

double largest_finite(Precision precision) { return traits(precision).largest; }

bool is_representable(double value, Precision precision) {
  const Traits& t = traits(precision);
  const uint64_t dropped_bits = (uint64_t{1} << (52 - t.mantissa_bits)) - 1;
  if ((std::bit_cast<uint64_t>(value) & dropped_bits) != 0) return false;
  return value == 0 || (std::abs(value) >= t.smallest_normal && std::abs(value) <= t.largest);
}

}  // namespace conformance

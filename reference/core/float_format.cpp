#include "reference/core/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace conformance {
namespace {

using Specials = FloatFormat::Specials;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// For exponents of normal doubles. Every 16-bit element goes through this, and ldexp is slow.
double power_of_two(int exponent) { return std::bit_cast<double>(uint64_t(exponent + 1023) << 52); }

uint32_t sign_bit(const FloatFormat& f) { return 1U << (f.exponent_bits + f.mantissa_bits); }

uint32_t top_exponent(const FloatFormat& f) { return sign_bit(f) - (1U << f.mantissa_bits); }

uint32_t largest_bits(const FloatFormat& f) {
  switch (f.specials) {
    case Specials::Ieee:
      return top_exponent(f) - 1;
    case Specials::NanOnly:
    case Specials::PowersOfTwo:
      return sign_bit(f) - 2;
    default:
      return sign_bit(f) - 1;
  }
}

uint32_t nan_bits(const FloatFormat& f, uint32_t sign) {
  switch (f.specials) {
    case Specials::Ieee:
      return sign | top_exponent(f) | (1U << (f.mantissa_bits - 1));
    case Specials::NanOnly:
      return sign | (sign_bit(f) - 1);
    case Specials::PowersOfTwo:
      return sign_bit(f) - 1;
    case Specials::UnsignedZero:
      return sign_bit(f);
    case Specials::None:
      break;
  }
  return sign ^ sign_bit(f);  // There is no NaN; ONNX's test data holds a zero of the other sign.
}

uint32_t overflow_bits(const FloatFormat& f, uint32_t sign, bool saturate) {
  if (saturate || f.specials == Specials::None) return sign | largest_bits(f);
  return f.specials == Specials::Ieee ? sign | top_exponent(f) : nan_bits(f, sign);
}

uint32_t encode_power_of_two(const FloatFormat& f, double value, bool saturate) {
  if (value <= 0) return saturate && value == 0 ? 0 : nan_bits(f, 0);
  if (std::isinf(value)) return overflow_bits(f, 0, saturate);
  const int exponent = std::ilogb(value);
  const int bits = exponent + f.bias + (std::ldexp(value, -exponent) >= 1.5 ? 1 : 0);
  if (bits > static_cast<int>(largest_bits(f))) return overflow_bits(f, 0, saturate);
  return std::max(bits, 0);
}

}  // namespace

double FloatFormat::largest() const { return decode(largest_bits(*this)); }

double FloatFormat::decode(uint32_t bits) const {
  const uint32_t magnitude = bits & (sign_bit(*this) - 1);
  if (specials == Specials::UnsignedZero && bits == sign_bit(*this)) return kNan;
  const double sign = (bits & sign_bit(*this)) != 0 ? -1 : 1;
  if (magnitude > largest_bits(*this)) {
    const bool infinite = specials == Specials::Ieee && magnitude == top_exponent(*this);
    return std::copysign(infinite ? std::numeric_limits<double>::infinity() : kNan, sign);
  }
  const int exponent = static_cast<int>(magnitude >> mantissa_bits);
  if (specials == Specials::PowersOfTwo) return std::ldexp(1.0, exponent - bias);
  const uint32_t leading_one = 1U << mantissa_bits;
  const uint32_t significand = (magnitude & (leading_one - 1)) | (exponent > 0 ? leading_one : 0);
  return sign * significand * power_of_two(std::max(exponent, 1) - bias - mantissa_bits);
}

uint32_t FloatFormat::encode(double value, bool saturate) const {
  const uint32_t sign = std::signbit(value) ? sign_bit(*this) : 0;
  if (std::isnan(value)) return nan_bits(*this, sign);
  if (specials == Specials::PowersOfTwo) return encode_power_of_two(*this, value, saturate);
  if (std::isinf(value)) return overflow_bits(*this, sign, saturate);

  // Magnitudes are numbered consecutively, so a significand that rounds up carries by itself.
  const int own_exponent = static_cast<int>(std::bit_cast<uint64_t>(value) >> 52 & 0x7FF) - 1023;
  const int exponent = std::max(own_exponent, 1 - bias);
  const double significand =
      std::nearbyint(std::abs(value) * power_of_two(mantissa_bits - exponent));
  const int64_t magnitude =
      (int64_t{exponent + bias - 1} << mantissa_bits) + static_cast<int64_t>(significand);
  if (magnitude > largest_bits(*this)) return overflow_bits(*this, sign, saturate);
  if (magnitude == 0 && specials == Specials::UnsignedZero) return 0;
  return sign | static_cast<uint32_t>(magnitude);
}

}  // namespace conformance

#include "backends/kernels/source/types.h"

#include <cmath>

#include "backends/kernels/source/code.h"
#include "reference/core/require.h"

namespace conformance::kernels {
namespace {

// Narrow floats are converted with integer arithmetic, which needs no vendor header and which no
// compiler flag can change.
constexpr std::string_view kSharedFunctions = R"(
// Any number, as significand * 2^exponent.
typedef struct { int is_negative, is_infinite, is_nan, exponent; u64 significand; } Exact;

FUNCTION Exact exact_of_bits(u64 bits, int exponent_bits, int mantissa_bits) {
  const int all_ones = (1 << exponent_bits) - 1;
  const int field = (int)(bits >> mantissa_bits) & all_ones;
  const u64 mantissa = bits & (((u64)1 << mantissa_bits) - 1);
  Exact x;
  x.is_negative = (int)(bits >> (exponent_bits + mantissa_bits));
  x.is_infinite = field == all_ones && mantissa == 0;
  x.is_nan = field == all_ones && mantissa != 0;
  x.exponent = (field == 0 ? 1 : field) - all_ones / 2 - mantissa_bits;
  x.significand = field == 0 ? mantissa : mantissa | (u64)1 << mantissa_bits;
  return x;
}
FUNCTION Exact exact_of_u64(u64 value) {
  Exact x = {0, 0, 0, 0, value};
  return x;
}
FUNCTION Exact exact_of_i64(i64 value) {
  Exact x = {value < 0, 0, 0, 0, value < 0 ? 0 - (u64)value : (u64)value};
  return x;
}
#define exact_of_float(value) exact_of_bits(BITS_OF_FLOAT(value), 8, 23)
#define exact_of_double(value) exact_of_bits(BITS_OF_DOUBLE(value), 11, 52)

// The exponent and mantissa fields of the nearest number, ties to even, with no upper limit.
FUNCTION u32 rounded_magnitude(Exact x, int mantissa_bits, int bias) {
  if (x.significand == 0) return 0;
  const int top = 63 - LEADING_ZEROS(x.significand) + x.exponent;
  const int binade = top > 1 - bias ? top : 1 - bias;
  const int dropped = binade - mantissa_bits - x.exponent;
  if (dropped >= 64) return 0;
  u64 kept = dropped > 0 ? x.significand >> dropped : x.significand << -dropped;
  if (dropped > 0) {
    const u64 rest = x.significand - (kept << dropped), tie = (u64)1 << (dropped - 1);
    if (rest > tie || (rest == tie && (kept & 1) != 0)) ++kept;
  }
  return ((u32)(binade + bias - 1) << mantissa_bits) + (u32)kept;
}

FUNCTION float widened_magnitude(u32 magnitude, int mantissa_bits, int bias) {
  if (bias == 127 || magnitude >> mantissa_bits != 0) {
    return FLOAT_OF_BITS((magnitude << (23 - mantissa_bits)) + ((u32)(127 - bias) << 23));
  }
  return (float)magnitude * FLOAT_OF_BITS((u32)(128 - bias - mantissa_bits) << 23);
}
)";

// $0 name, $1 sign bit, $2 mantissa bits, $3 bias; the patterns of $4 the largest finite number,
// $5 infinity or what stands for it, and $6 NaN; $7 has an infinity, $8 has a negative zero.
constexpr std::string_view kFormatFunctions = R"(
FUNCTION float value_of_$0(u32 bits) {
  const u32 magnitude = bits & ($1 - 1), sign = (bits & $1) != 0 ? 0x80000000u : 0u;
  if ($7 && magnitude == $5) return FLOAT_OF_BITS(sign | 0x7f800000u);
  if (magnitude > $4 || (!$8 && bits == $1)) return FLOAT_OF_BITS(0x7fc00000u);
  return FLOAT_OF_BITS(sign | BITS_OF_FLOAT(widened_magnitude(magnitude, $2, $3)));
}
FUNCTION u32 $0_of(Exact x, int saturates_finite, int saturates_infinity) {
  const u32 magnitude = rounded_magnitude(x, $2, $3), sign = x.is_negative ? $1 : 0;
  if (x.is_nan) return $6;
  if (x.is_infinite) return sign | (saturates_infinity ? $4 : $5);
  if (magnitude > $4) return sign | (saturates_finite ? $4 : $5);
  return magnitude == 0 && !$8 ? 0 : sign | magnitude;
}
)";

bool is_narrow_float(DType dtype) { return is_float(dtype) && info(dtype).bits < 32; }

std::string format_functions(DType dtype) {
  const FloatFormat& format = *info(dtype).format;
  const int sign = 1 << (format.exponent_bits + format.mantissa_bits);
  const auto with = [&](int largest, int infinity, int nan) {
    const int has_infinity = format.specials == FloatFormat::Specials::Ieee;
    const int has_negative_zero = format.specials != FloatFormat::Specials::UnsignedZero;
    return code(kFormatFunctions, name_of(dtype), sign, format.mantissa_bits, format.bias, largest,
                infinity, nan, has_infinity, has_negative_zero);
  };
  const int infinity = sign - (1 << format.mantissa_bits);
  switch (format.specials) {
    case FloatFormat::Specials::Ieee:
      return with(infinity - 1, infinity, sign - 1);
    case FloatFormat::Specials::NanOnly:
      return with(sign - 2, sign - 1, sign - 1);
    case FloatFormat::Specials::UnsignedZero:
      return with(sign - 1, sign, sign);
    case FloatFormat::Specials::None:  // NaN becomes -0, as in the official cases
      return with(sign - 1, sign - 1, sign);
    case FloatFormat::Specials::PowersOfTwo:
      break;
  }
  return "";
}

}  // namespace

void require_kernel_type(DType dtype) {
  const bool is_plain = is_float(dtype) || is_integer(dtype) || dtype == DType::Bool;
  require<Unsupported>(is_plain && dtype != DType::Float8E8M0,
                       "no kernel takes elements of type {}", name_of(dtype));
}

std::string stored_type(DType dtype) {
  if (is_float(dtype) && !is_narrow_float(dtype)) return value_type(dtype);
  const bool is_native_signed = is_signed(dtype) && info(dtype).bits >= 8;
  return code("$0$1", is_native_signed ? "i" : "u", 8 * element_size(dtype));
}

std::string value_type(DType dtype) {
  if (is_float(dtype)) return dtype == DType::Float64 ? "double" : "float";
  return is_unsigned(dtype) ? "u64" : "i64";
}

std::string to_value(DType dtype, const std::string& stored) {
  if (is_narrow_float(dtype)) return code("value_of_$0($1)", name_of(dtype), stored);
  if (is_float(dtype)) return stored;
  const int bits = info(dtype).bits;
  if (is_signed(dtype) && bits < 8) {
    return code("(((i64)$0 ^ $1) - $1)", stored, 1 << (bits - 1));
  }
  return code("($0)$1", value_type(dtype), stored);
}

std::string to_stored(DType to, DType from, const std::string& value, Overflow overflow) {
  const std::string stored = stored_type(to);
  if (to == DType::Bool) return code("(u8)(($0) != 0)", value);
  if (is_narrow_float(to)) {
    return code("($0)$1_of(exact_of_$2(($2)($3)), $4, $5)", stored, name_of(to), value_type(from),
                value, overflow != Overflow::ToInfinityOrNan, overflow == Overflow::Saturate);
  }
  if (is_float(to) || element_size(to) == 8) return code("($0)($1)", stored, value);
  const int bits = info(to).bits;
  if (bits < 8) return code("(u8)((i64)($0) & $1)", value, (1 << bits) - 1);
  return code("($0)(i64)($1)", stored, value);
}

std::string literal(DType dtype, double value) {
  const std::string type = value_type(dtype);
  if (std::isnan(value)) return code("($0)FLOAT_OF_BITS(0x7fc00000u)", type);
  if (std::isinf(value)) {
    return code("($0)FLOAT_OF_BITS($1)", type, value > 0 ? "0x7f800000u" : "0xff800000u");
  }
  const bool is_double = dtype == DType::Float64;
  std::string text = is_double ? number_text(value) : number_text(static_cast<float>(value));
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  if (!is_double) text += "f";
  return std::signbit(value) ? "(" + text + ")" : text;
}

std::string lowest_value(DType dtype) {
  if (is_float(dtype)) return literal(dtype, -HUGE_VAL);
  return is_signed(dtype) ? code("(-$0 - 1)", highest_value(dtype)) : "0";
}

std::string highest_value(DType dtype) {
  if (is_float(dtype)) return literal(dtype, HUGE_VAL);
  return code("($0)$1u", value_type(dtype), std::to_string(highest_integer(dtype)));
}

std::string conversion_functions() {
  std::string text(kSharedFunctions);
  for (int number = 1; number <= kDTypeCount; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (is_narrow_float(dtype)) text += format_functions(dtype);
  }
  return text;
}

}  // namespace conformance::kernels

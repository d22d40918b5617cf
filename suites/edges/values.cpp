#include "suites/edges/values.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace conformance::edges {
namespace {

using Limits = std::numeric_limits<double>;

double special_float(Random& random, DType dtype) {
  const FloatFormat* format = info(dtype).format;
  const double largest = format != nullptr ? format->largest() : Limits::max();
  const double subnormal = format != nullptr ? format->decode(1) : Limits::denorm_min();
  const double normal =
      format != nullptr ? format->decode(1U << format->mantissa_bits) : Limits::min();
  if (random.one_in(10)) return Limits::quiet_NaN();
  const double magnitude =
      random.pick({0.0, 1.0, Limits::infinity(), largest, subnormal, normal, 0.5, 100.0, 1e20});
  return random.coin() ? magnitude : -magnitude;
}

double random_float(Random& random, DType dtype, Theme theme, Span span) {
  if (theme == kSpecial && random.one_in(3)) return special_float(random, dtype);
  if (theme == kTies) {
    const auto halves = static_cast<double>(random.between(-5, 5));
    return std::clamp(halves / 2, span.low, span.high);
  }
  const double plain = random.uniform(span.low, span.high);
  const bool is_narrow = info(dtype).bits <= 16;
  if (theme == kWide)
    return std::ldexp(plain, is_narrow ? random.between(-8, 6) : random.between(-20, 16));
  if (theme == kOffset) return plain + (is_narrow ? 32 : 20'000);
  return plain;
}

int64_t special_integer(Random& random, DType dtype) {
  const int64_t lowest = lowest_integer(dtype);
  const auto highest = static_cast<int64_t>(highest_integer(dtype));
  // Those that a narrower type, a float or a double would garble.
  const int64_t awkward = random.pick<int64_t>(
      {200, 40'000, (1 << 24) + 1, int64_t{1} << 31, 3'000'000'000, (int64_t{1} << 53) + 1});
  if (random.coin() && std::cmp_less_equal(awkward, highest_integer(dtype)))
    return is_signed(dtype) && random.coin() ? -awkward : awkward;
  return random.pick<int64_t>({lowest, lowest + 1, highest, highest - 1, 0, 1});
}

int64_t random_integer(Random& random, DType dtype, Theme theme, Span span) {
  if (dtype == DType::Bool) return random.between(0, 1);
  if (theme == kSpecial && random.coin()) return special_integer(random, dtype);
  if (theme == kWide) {
    const auto bits = static_cast<int64_t>(random.bits());
    return bits >> random.between(64 - info(dtype).bits, 63);
  }
  const double reach = theme == kTies ? 0.5 : 2;
  const auto highest = static_cast<int64_t>(std::min<uint64_t>(highest_integer(dtype), 100));
  const auto low = std::clamp<int64_t>(std::ceil(span.low * reach), lowest_integer(dtype), highest);
  return random.between(low, std::clamp<int64_t>(std::floor(span.high * reach), low, highest));
}

// Encoded here, since the bits of a converted NaN depend on the CPU.
void set_float(TensorBuilder& tensor, int64_t offset, double value) {
  const FloatFormat* format = info(tensor.dtype()).format;
  if (format == nullptr) return tensor.set(offset, value);
  if (tensor.dtype() == DType::Float8E8M0) value = std::abs(value);
  tensor.set_bits(offset, format->encode(value, std::isfinite(value)));
}

Tensor random_complex(Random& random, DType dtype, const Shape& shape, Theme theme, Span span) {
  const DType part = dtype == DType::Complex64 ? DType::Float32 : DType::Float64;
  const Tensor parts = random_tensor(random, part, {element_count(shape), 2}, theme, span);
  return Tensor::of_bytes(dtype, shape, parts.bytes());
}

}  // namespace

std::string_view name_of(Theme theme) {
  constexpr std::pair<Theme, std::string_view> kNames[] = {
      {kConstant, "constant"}, {kLong, "long"}, {kEmpty, "empty"},   {kTies, "ties"},
      {kSpecial, "special"},   {kWide, "wide"}, {kOffset, "offset"},
  };
  for (const auto& [known, name] : kNames) {
    if (known == theme) return name;
  }
  return "plain";
}

Tensor random_tensor(Random& random, DType dtype, const Shape& shape, Theme theme, Span span) {
  if (is_complex(dtype)) return random_complex(random, dtype, shape, theme, span);
  TensorBuilder tensor(dtype, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (dtype == DType::String) {
      tensor.set_string(i, random.pick({"", "a", "A", "ab", "a b", " b,,c ", "cat", "Dog", "été"}));
    } else if (is_float(dtype)) {
      set_float(tensor, i, random_float(random, dtype, theme, span));
    } else {
      tensor.set_integer(i, random_integer(random, dtype, theme, span));
    }
  }
  return std::move(tensor).finish().without_errors();
}

}  // namespace conformance::edges

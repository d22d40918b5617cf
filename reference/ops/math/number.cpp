#include "reference/ops/math/number.h"

#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"

namespace conformance {

Number Number::of_whole(Wide value, double error) {
  Number number(Real(static_cast<double>(value), error));
  number.whole = value;
  number.is_whole = true;
  return number;
}

Number number_at(const Tensor& tensor, int64_t offset) {
  if (is_float(tensor.dtype())) return tensor.real(offset);
  const Wide value =
      tensor.dtype() == DType::UInt64 ? Wide{tensor.bits(offset)} : Wide{tensor.integer(offset)};
  return Number::of_whole(value, tensor.error(offset));
}

void store(TensorBuilder& builder, int64_t offset, const Number& number) {
  if (!number.is_whole) return builder.set(offset, number.real);
  builder.set_integer(offset, static_cast<int64_t>(number.whole), number.real.error);
}

bool fits(Wide value, DType dtype) {
  return Wide{lowest_integer(dtype)} <= value && value <= Wide{highest_integer(dtype)};
}

Wide wrapping_product(Wide a, Wide b) {
  constexpr Wide kHuge = Wide{1} << 80;
  Wide product = 0;
  if (!__builtin_mul_overflow(a, b, &product) && -kHuge < product && product < kHuge) {
    return product;
  }
  const uint64_t low_bits = static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
  return ((a < 0) == (b < 0) ? kHuge : -kHuge) + low_bits;
}

Number wrapping(Wide value, double error, DType dtype) {
  if (error > 0) {
    const auto reach = static_cast<Wide>(std::min(error, 0x1p65));
    if (!fits(value - reach, dtype) || !fits(value + reach, dtype)) error = kUnbounded;
  }
  return Number::of_whole(value, error);
}

Number truth(bool value, bool is_certain, double inherited) {
  if (!std::isfinite(inherited)) return Number::of_whole(value ? 1 : 0, inherited);
  return Number::of_whole(value ? 1 : 0, is_certain ? 0 : 1);
}

Real either(Real chosen, Real other) {
  if (std::isnan(other.error)) return {chosen.value, kUndefined, chosen.precision};
  const double reach = gap_between(chosen.value, other.value) + other.error;
  return {chosen.value, std::max(chosen.error, reach), std::max(chosen.precision, other.precision)};
}

Real stepwise(Real x, const std::function<double(double)>& f) {
  const double value = f(x.value);
  if (x.error == 0 || !std::isfinite(x.error)) return {value, x.error, x.precision};
  const double below = gap_between(f(x.value - x.error), value);
  const double above = gap_between(f(x.value + x.error), value);
  return {value, std::max(below, above), x.precision};
}

}  // namespace conformance

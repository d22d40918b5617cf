#include "runner/config/arithmetic.h"

#include <algorithm>
#include <cmath>

namespace conformance {

double NarrowFormat::round(double value, bool truncates) const {
  uint32_t bits = layout.encode(value);
  if (truncates && std::abs(layout.decode(bits)) > std::abs(value)) --bits;
  return layout.decode(bits);
}

double NarrowFormat::roundoff() const { return std::ldexp(1.0, -layout.mantissa_bits - 1); }

const NarrowFormat* narrow_format(std::string_view name) {
  const auto* found = std::ranges::find(kNarrowFormats, name, &NarrowFormat::name);
  return found != std::end(kNarrowFormats) ? found : nullptr;
}

Strings precision_names() {
  return {"float64", "float32", "tf32", "float16", "bfloat16", "float16_sums", "bfloat16_sums"};
}

Arithmetic declared_arithmetic(std::string_view precision) {
  if (precision == "tf32") return {.tf32 = true, .is_declared = true};
  const NarrowFormat* format = narrow_format(precision.substr(0, precision.find('_')));
  return {.values = format,
          .sums = precision.ends_with("_sums") ? format : nullptr,
          .is_declared = !precision.empty()};
}

}  // namespace conformance

#pragma once

// The arithmetic that an engine uses where it is narrower than the model's types.

#include <compare>
#include <string_view>

#include "reference/core/dtype.h"
#include "support/text.h"

namespace conformance {

struct NarrowFormat {
  std::string_view name;
  DType stands_in_for;
  FloatFormat layout;

  // `truncates` drops the extra bits, as tensor cores do, instead of rounding them.
  double round(double value, bool truncates = false) const;
  double roundoff() const;
};

// For each type, from the widest to the narrowest.
inline constexpr NarrowFormat kNarrowFormats[] = {
    {"tf32", DType::Float32, {8, 10, 127, FloatFormat::Specials::Ieee}},
    {"float16", DType::Float32, {5, 10, 15, FloatFormat::Specials::Ieee}},
    {"bfloat16", DType::Float32, {8, 7, 127, FloatFormat::Specials::Ieee}},
    {"float32", DType::Float64, {8, 23, 127, FloatFormat::Specials::Ieee}},
};

// Null for another name.
const NarrowFormat* narrow_format(std::string_view name);

// By default values have the model's types, and sums of 16-bit values are kept in float32.
struct Arithmetic {
  bool tf32 = false;                     // for the factors of float32 products
  const NarrowFormat* values = nullptr;  // in place of the type that it stands in for
  const NarrowFormat* sums = nullptr;    // of 16 bits
  // Of a convolution by a transform: its error in units of roundoff * max |x| * sum |w|.
  int transform_growth = 0;
  bool is_declared = false;

  auto operator<=>(const Arithmetic&) const = default;
  bool is_narrow() const { return tf32 || values || sums || transform_growth > 0; }
};

// The values of a backend's "precision".
Strings precision_names();
// "" for a backend that declares none.
Arithmetic declared_arithmetic(std::string_view precision);

}  // namespace conformance

#pragma once

#include <string>
#include <string_view>

#include "reference/ops/kernel.h"
#include "reference/ops/math/number.h"

namespace conformance {

// The text that Cast gives an element of type `from`.
std::string format_for_cast(const Call& call, const Number& number, DType from);

// The number that Cast reads on its way to type `to`; undefined where the spec says so.
Number parse_for_cast(std::string_view text, DType to);

}  // namespace conformance

#pragma once

// Each element type has a stored form, in memory, and a value form, for arithmetic: float for
// every floating type but double, u64 for the unsigned integers, i64 for the others and bool.

#include <string>

#include "reference/core/dtype.h"

namespace conformance::kernels {

// Throws Unsupported for strings, complex numbers and float8e8m0.
void require_kernel_type(DType dtype);

std::string stored_type(DType dtype);
std::string value_type(DType dtype);

// From the stored form to the value form.
std::string to_value(DType dtype, const std::string& stored);

// What becomes of a number beyond the largest finite one of a narrow floating type.
enum class Overflow { ToInfinityOrNan, Saturate, SaturateIfFinite };

// From the value form of `from` to the stored form of `to`. Rounds once, and integers wrap.
std::string to_stored(DType to, DType from, const std::string& value,
                      Overflow overflow = Overflow::ToInfinityOrNan);

// A constant in the value form of a floating type.
std::string literal(DType dtype, double value);

// The ends of a type's range in the value form; infinities for the floating types.
std::string lowest_value(DType dtype);
std::string highest_value(DType dtype);

// The functions behind to_value and to_stored.
std::string conversion_functions();

}  // namespace conformance::kernels

#pragma once

#include <cstdint>

#include "reference/core/tensor.h"

// Handles single elements of any type.
namespace conformance {

// Whether a[i] and b[j], of one type, have the same bits or text.
bool are_identical(const Tensor& a, int64_t i, const Tensor& b, int64_t j);

// A bound for a[i] that lets b[j] be right too, and is no less than `error`.
double error_covering(double error, const Tensor& a, int64_t i, const Tensor& b, int64_t j);

// Undoes Tensor::components().
Tensor from_components(const Tensor& parts, DType dtype);

}  // namespace conformance

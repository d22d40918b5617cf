#pragma once

// Tensors as ONNX's raw_data holds them: little-endian, with the types narrower than a byte
// packed from the low bits up.

#include <string>
#include <string_view>

#include "reference/core/tensor.h"

namespace conformance {

int64_t raw_data_size(DType dtype, const Shape& shape);
Tensor from_raw_data(DType dtype, const Shape& shape, std::string_view bytes);
std::string to_raw_data(const Tensor& tensor);

}  // namespace conformance

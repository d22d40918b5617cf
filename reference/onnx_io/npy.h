#pragma once

#include <string>
#include <string_view>

#include "reference/core/tensor.h"

namespace conformance {

// Reads NumPy's format: versions 1 to 3, either byte order, C or Fortran order.
// Types that NumPy lacks (bfloat16, float8, int4) are saved by ml_dtypes as opaque items; those
// are read as `declared`.
Tensor parse_npy(std::string_view bytes, DType declared = DType::Undefined);

std::string serialize_npy(const Tensor& tensor);

}  // namespace conformance

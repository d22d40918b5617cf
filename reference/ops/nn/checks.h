#pragma once

#include <cmath>
#include <string_view>

#include "reference/exec/call.h"

namespace conformance {

inline void require_shape(std::string_view name, const Tensor& tensor, const Shape& shape) {
  require(tensor.shape() == shape, name, " must have shape ", shape, ", not ", tensor.shape());
}

inline void require_rank(std::string_view name, const Tensor& tensor, int64_t rank) {
  require(tensor.rank() == rank, name, " must have rank ", rank, ", but has shape ",
          tensor.shape());
}

// For tensors laid out as [N, C, ...].
inline void require_channels(std::string_view name, const Tensor& tensor) {
  require(tensor.rank() >= 2, name, " must have shape [N, C, ...], not ", tensor.shape());
}

// An attribute that names the floating type of a step, such as `stash_type`.
inline DType working_type(const Call& call, std::string_view name, DType fallback) {
  const DType dtype = call.has(name) ? call.dtype(name) : fallback;
  require(is_float(dtype) && info(dtype).bits >= 16, name,
          " must be float16, bfloat16, float or double, not ", name_of(dtype));
  return dtype;
}

inline bool all_finite(const Tensor& tensor) {
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (!std::isfinite(tensor.number(i))) return false;
  }
  return true;
}

}  // namespace conformance

#pragma once

#include <cmath>
#include <string_view>

#include "reference/ops/kernel.h"

namespace conformance {

inline void require_shape(std::string_view name, const Tensor& tensor, const Shape& shape) {
  require(tensor.shape() == shape, "{} must have shape {}, not {}", name, shape, tensor.shape());
}

inline void require_rank(std::string_view name, const Tensor& tensor, int64_t rank) {
  require(tensor.rank() == rank, "{} must have rank {}, but has shape {}", name, rank,
          tensor.shape());
}

// For tensors laid out as [N, C, ...].
inline void require_channels(std::string_view name, const Tensor& tensor) {
  require(tensor.rank() >= 2, "{} must have shape [N, C, ...], not {}", name, tensor.shape());
}

// An attribute that names the floating type of a step, such as `stash_type`.
inline DType working_type(const Call& call, std::string_view name, DType fallback) {
  const DType dtype = call.has(name) ? call.dtype(name) : fallback;
  require(is_float(dtype) && info(dtype).bits >= 16,
          "{} must be float16, bfloat16, float or double, not {}", name, name_of(dtype));
  return dtype;
}

inline bool all_finite(const Tensor& tensor) {
  for (int64_t i = 0; i < tensor.size(); ++i) {
    if (!std::isfinite(tensor.number(i))) return false;
  }
  return true;
}

}  // namespace conformance

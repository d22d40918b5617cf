#include "reference/ops/tensor/elements.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

namespace conformance {
namespace {

double larger_error(double a, double b) { return std::isnan(a + b) ? kUndefined : std::max(a, b); }

}  // namespace

bool are_identical(const Tensor& a, int64_t i, const Tensor& b, int64_t j) {
  if (a.dtype() == DType::String) return a.string(i) == b.string(j);
  const int64_t width = element_size(a.dtype());
  return std::memcmp(&a.bytes()[i * width], &b.bytes()[j * width], width) == 0;
}

double error_covering(double error, const Tensor& a, int64_t i, const Tensor& b, int64_t j) {
  if (are_identical(a, i, b, j)) return larger_error(error, b.error(j));
  double distance = kUnbounded;
  if (a.dtype() != DType::String && !is_complex(a.dtype())) {
    const double left = a.number(i);
    const double right = b.number(j);
    const bool is_read_exactly = is_float(a.dtype()) || std::abs(left) + std::abs(right) < 0x1p53;
    if (is_read_exactly && std::isfinite(left - right)) distance = std::abs(left - right);
  }
  return larger_error(error, distance + b.error(j));
}

Tensor from_components(const Tensor& parts, DType dtype) {
  if (!is_complex(dtype)) return parts;
  TensorBuilder y(
      Tensor::of_bytes(dtype, {parts.shape().begin(), parts.shape().end() - 1}, parts.bytes()));
  for (int64_t i = 0; i < y.size(); ++i) {
    y.set_error(i, larger_error(parts.error(2 * i), parts.error(2 * i + 1)));
  }
  return std::move(y).finish();
}

}  // namespace conformance

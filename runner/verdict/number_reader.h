#pragma once

#include <cstring>

#include "reference/core/tensor.h"

namespace conformance {

// Tensor::number and Tensor::error for loops over a whole tensor: inline for float32, and with no
// range check. The tensor must outlive this.
class NumberReader {
 public:
  explicit NumberReader(const Tensor& tensor)
      : tensor_(tensor),
        floats_(tensor.dtype() == DType::Float32 ? tensor.bytes().data() : nullptr),
        errors_(tensor.errors()),
        holds_floats_(is_float(tensor.dtype())) {}

  const Tensor& tensor() const { return tensor_; }
  bool holds_floats() const { return holds_floats_; }

  double number(int64_t offset) const {
    return floats_ != nullptr ? load<float>(offset) : tensor_.number(offset);
  }
  uint64_t bits(int64_t offset) const {
    return floats_ != nullptr ? load<uint32_t>(offset) : tensor_.bits(offset);
  }
  double error(int64_t offset) const { return errors_.empty() ? 0 : errors_[offset]; }

 private:
  template <typename Element>
  Element load(int64_t offset) const {
    Element element;
    std::memcpy(&element, floats_ + offset * sizeof element, sizeof element);
    return element;
  }

  const Tensor& tensor_;
  const std::byte* floats_;
  std::span<const double> errors_;
  bool holds_floats_;
};

}  // namespace conformance

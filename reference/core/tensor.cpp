#include "reference/core/tensor.h"

#include <cmath>
#include <utility>

#include "reference/core/require.h"
#include "reference/core/tensor_storage.h"

namespace conformance {
namespace {

TensorBuilder builder_for(DType dtype, Shape shape, int64_t value_count) {
  require(element_count(shape) == value_count, "shape {} needs {}, not {}", shape,
          counted(element_count(shape), "value"), value_count);
  return {dtype, std::move(shape)};
}

}  // namespace

Tensor Tensor::of_numbers(DType dtype, Shape shape, const std::vector<double>& values) {
  TensorBuilder builder = builder_for(dtype, std::move(shape), std::ssize(values));
  for (int64_t i = 0; i < builder.size(); ++i) builder.set(i, values[i]);
  return std::move(builder).finish().without_errors();
}

Tensor Tensor::of_integers(DType dtype, Shape shape, const std::vector<int64_t>& values) {
  TensorBuilder builder = builder_for(dtype, std::move(shape), std::ssize(values));
  for (int64_t i = 0; i < builder.size(); ++i) builder.set_integer(i, values[i]);
  return std::move(builder).finish();
}

Tensor Tensor::of_strings(Shape shape, std::vector<std::string> values) {
  TensorBuilder builder = builder_for(DType::String, std::move(shape), std::ssize(values));
  for (int64_t i = 0; i < builder.size(); ++i) builder.set_string(i, std::move(values[i]));
  return std::move(builder).finish();
}

Tensor Tensor::of_bytes(DType dtype, Shape shape, std::span<const std::byte> bytes) {
  const int64_t width = element_size(dtype);
  require(width > 0, "{} tensors cannot be stored as raw bytes", name_of(dtype));
  require(std::ssize(bytes) % width == 0, "{} is not a whole number of {} values",
          counted(std::ssize(bytes), "byte"), name_of(dtype));
  TensorBuilder builder = builder_for(dtype, std::move(shape), std::ssize(bytes) / width);
  if (!bytes.empty()) std::memcpy(builder.bytes().data(), bytes.data(), bytes.size());
  return std::move(builder).finish();
}

void Tensor::check(int64_t offset) const {
  if (static_cast<uint64_t>(offset) >= static_cast<uint64_t>(size_)) [[unlikely]] {
    fail("element {} lies outside {}", offset, describe(*this));
  }
}

int64_t Tensor::dim(int64_t axis) const {
  require(-rank() <= axis && axis < rank(), "a tensor of shape {} has no axis {}", shape_, axis);
  return shape_[axis < 0 ? axis + rank() : axis];
}

uint64_t Tensor::bits(int64_t offset) const {
  check(offset);
  switch (element_size(dtype_)) {
    case 1:
      return storage_->load<uint8_t>(offset);
    case 2:
      return storage_->load<uint16_t>(offset);
    case 4:
      return storage_->load<uint32_t>(offset);
    case 8:
      return storage_->load<uint64_t>(offset);
    default:
      fail("a {} is not a number", name_of(dtype_));
  }
}

int64_t Tensor::integer(int64_t offset) const {
  const DTypeInfo& type = info(dtype_);
  const int unused_bits = 64 - type.bits;
  switch (type.kind) {
    case DTypeKind::Signed:
      return static_cast<int64_t>(bits(offset) << unused_bits) >> unused_bits;
    case DTypeKind::Unsigned:
      return static_cast<int64_t>(bits(offset) << unused_bits >> unused_bits);
    case DTypeKind::Bool:
      return bits(offset) != 0 ? 1 : 0;
    default:
      fail("expected integers, not {}", describe(*this));
  }
}

double Tensor::number(int64_t offset) const {
  check(offset);
  if (dtype_ == DType::Float32) return storage_->load<float>(offset);
  if (dtype_ == DType::Float64) return storage_->load<double>(offset);
  if (dtype_ == DType::UInt64) return static_cast<double>(bits(offset));
  if (const FloatFormat* format = info(dtype_).format) return format->decode(bits(offset));
  return static_cast<double>(integer(offset));
}

Real Tensor::real(int64_t offset) const {
  const double value = number(offset);
  return {value, errors_ ? errors_[offset] : 0, info(dtype_).precision};
}

const std::string& Tensor::string(int64_t offset) const {
  check(offset);
  if (dtype_ != DType::String) fail("expected strings, not {}", describe(*this));
  return storage_->strings[offset];
}

double Tensor::error(int64_t offset) const {
  check(offset);
  return errors_ ? errors_[offset] : 0;
}

std::vector<double> Tensor::numbers() const {
  std::vector<double> values(size_);
  if (dtype_ == DType::Float32) {
    for (int64_t i = 0; i < size_; ++i) values[i] = storage_->load<float>(i);
  } else {
    for (int64_t i = 0; i < size_; ++i) values[i] = number(i);
  }
  return values;
}

std::vector<int64_t> Tensor::integers() const {
  std::vector<int64_t> values(size_);
  for (int64_t i = 0; i < size_; ++i) values[i] = integer(i);
  return values;
}

std::span<const std::byte> Tensor::bytes() const {
  if (!storage_) return {};
  return {storage_->bytes, storage_->byte_count};
}

std::span<const double> Tensor::errors() const {
  if (!errors_) return {};
  return {errors_.get(), static_cast<size_t>(size_)};
}

Tensor Tensor::reshaped(Shape shape) const {
  require(element_count(shape) == size_,
          "shape {} cannot become {}: the number of elements differs", shape_, shape);
  // Any lengths fit an empty tensor, so the builder must hold them to the limit.
  if (size_ == 0) TensorBuilder(dtype_, shape).finish();
  Tensor result = *this;
  result.shape_ = std::move(shape);
  return result;
}

Tensor Tensor::components() const {
  if (!is_complex(dtype_)) return *this;
  Tensor result = *this;
  result.dtype_ = dtype_ == DType::Complex64 ? DType::Float32 : DType::Float64;
  result.shape_.push_back(2);
  result.size_ *= 2;
  if (errors_) {
    std::shared_ptr<double[]> errors(new double[result.size_]);
    for (int64_t i = 0; i < result.size_; ++i) errors[i] = errors_[i / 2];
    result.errors_ = std::move(errors);
  }
  return result;
}

Tensor Tensor::with_error(double error) const {
  const auto storage = std::make_shared<ErrorStorage>(size_, Reservation(0));
  double* errors = storage->errors;
  for (int64_t i = 0; i < size_; ++i) errors[i] = std::isnan(this->error(i)) ? kUndefined : error;
  Tensor result = *this;
  result.errors_ = {storage, errors};
  return result;
}

Tensor Tensor::with_errors_of(const Tensor& other) const {
  require(other.size_ == size_, "{} cannot take the bounds of {}", describe(*this),
          describe(other));
  Tensor result = *this;
  result.errors_ = other.errors_;
  return result;
}

Tensor Tensor::without_errors() const {
  Tensor result = *this;
  result.errors_.reset();
  return result;
}

Tensor Tensor::as_random() const {
  Tensor result = *this;
  result.random_ = true;
  return result;
}

std::string describe(const Tensor& tensor) {
  return fmt::format("{}{}", name_of(tensor.dtype()), tensor.shape());
}

}  // namespace conformance

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "reference/core/dtype.h"
#include "reference/core/real.h"
#include "reference/core/shape.h"

namespace conformance {

struct ErrorStorage;
struct TensorStorage;

// An immutable row-major array. Copies share their elements. Every access is range-checked.
//
// Each element may carry an error bound (see Real), whatever its type: an integer that comes from
// rounding a number near a tie is uncertain too.
class Tensor {
 public:
  Tensor() = default;

  static Tensor of_numbers(DType dtype, Shape shape, const std::vector<double>& values);
  static Tensor of_integers(DType dtype, Shape shape, const std::vector<int64_t>& values);
  static Tensor of_strings(Shape shape, std::vector<std::string> values);
  // `bytes` is laid out as bytes() describes.
  static Tensor of_bytes(DType dtype, Shape shape, std::span<const std::byte> bytes);

  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  int64_t rank() const { return std::ssize(shape_); }
  int64_t size() const { return size_; }
  // A negative axis counts from the back.
  int64_t dim(int64_t axis) const;

  // Any real-valued type as a double, which rounds integers beyond 2^53.
  double number(int64_t offset) const;
  // The same with its error bound, in the precision of the element type.
  Real real(int64_t offset) const;
  // Integers and Bool. A uint64 keeps its bits: cast it back to read it.
  int64_t integer(int64_t offset) const;
  const std::string& string(int64_t offset) const;
  // The stored bit pattern of an element of at most 64 bits.
  uint64_t bits(int64_t offset) const;
  double error(int64_t offset) const;

  std::vector<double> numbers() const;
  std::vector<int64_t> integers() const;
  // Little-endian, element_size() bytes each. Types narrower than a byte use its low bits.
  std::span<const std::byte> bytes() const;
  // Empty when every element is exact.
  std::span<const double> errors() const;
  bool has_errors() const { return !errors().empty(); }

  // Whether the values depend on a random draw. The bounds then cover every possible draw.
  bool is_random() const { return random_; }

  Tensor reshaped(Shape shape) const;
  // A complex tensor as floats with a last axis of 2; any other as it is.
  Tensor components() const;
  // Every bound becomes `error`; undefined elements stay undefined.
  Tensor with_error(double error) const;
  // Shares the bounds of a tensor of the same size.
  Tensor with_errors_of(const Tensor& other) const;
  Tensor without_errors() const;
  Tensor as_random() const;

 private:
  friend class TensorBuilder;
  void check(int64_t offset) const;

  DType dtype_ = DType::Undefined;
  bool random_ = false;
  Shape shape_;
  int64_t size_ = 0;
  std::shared_ptr<TensorStorage> storage_;
  std::shared_ptr<const double[]> errors_;
};

// Fills a new tensor, which starts as exact zeros. Threads may set different elements at once.
class TensorBuilder {
 public:
  // Throws LimitExceeded, before allocating, for a tensor above Limits::tensor_bytes.
  TensorBuilder(DType dtype, Shape shape);
  // Starts as a copy.
  explicit TensorBuilder(const Tensor& initial);
  TensorBuilder(TensorBuilder&& other) noexcept;
  TensorBuilder& operator=(TensorBuilder&&) = delete;
  ~TensorBuilder();

  DType dtype() const { return tensor_.dtype(); }
  const Shape& shape() const { return tensor_.shape(); }
  int64_t size() const { return tensor_.size(); }

  // Floats are rounded to nearest, and the bound grows by what that costs. Integers are
  // truncated, and undefined when out of range. Bool is "not zero".
  void set(int64_t offset, Real value);
  // Integers wrap to the width of the type, and floats are rounded once.
  void set_integer(int64_t offset, int64_t value, double error = 0);
  void set_bits(int64_t offset, uint64_t bits, double error = 0);
  void set_string(int64_t offset, std::string value);
  // Replaces the bound of an element that was set before.
  void set_error(int64_t offset, double error);
  void set_undefined(int64_t offset) { set_error(offset, kUndefined); }

  // Moves elements of the same type unchanged, with their bounds.
  void copy(int64_t offset, const Tensor& source, int64_t source_offset, int64_t count = 1);
  void fill(const Tensor& source, int64_t source_offset);

  // For hot loops: the elements, laid out as Tensor::bytes() describes.
  std::span<std::byte> bytes();

  Tensor finish() &&;

 private:
  double* errors_if_allocated();
  double* allocated_errors();
  void set_float(int64_t offset, Real value);
  void set_truncated(int64_t offset, Real value);

  Tensor tensor_;
  ErrorStorage* errors_ = nullptr;  // owned; allocated by the first inexact element
};

// "float[2, 3]"
std::string describe(const Tensor& tensor);

}  // namespace conformance

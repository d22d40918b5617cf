#include "backends/kernels/source/kernel.h"

#include <algorithm>

#include "backends/kernels/source/types.h"
#include "reference/core/require.h"

namespace conformance::kernels {
namespace {

int64_t parameter_number(std::vector<Operand>& parameters, const Operand& operand) {
  const auto found = std::ranges::find(parameters, operand.buffer, &Operand::buffer);
  if (found != parameters.end()) return found - parameters.begin();
  parameters.push_back(operand);
  return std::ssize(parameters) - 1;
}

}  // namespace

Operand Operand::reshaped(Shape other) const {
  require(element_count(other) == size(), "cannot view {} as {}", shape, other);
  return {dtype, std::move(other), buffer};
}

void Kernel::add_line(const std::string& text) {
  body_ += std::string(2 * depth_, ' ') + text + "\n";
}

void Kernel::close(int64_t blocks) {
  for (; blocks > 0; --blocks) {
    --depth_;
    add_line("}");
  }
}

void Kernel::loop(const std::string& name, const Piece& count) {
  open("for (i64 $0 = 0; $0 < $1; ++$0)", name, count);
}

Indices Kernel::loops(const std::string& prefix, const Shape& shape) {
  Indices indices;
  for (const int64_t length : shape) {
    indices.push_back(code("$0$1", prefix, indices.size()));
    loop(indices.back(), length);
  }
  return indices;
}

Indices Kernel::unravel(const Shape& shape, const std::string& prefix, const std::string& offset) {
  const std::vector<int64_t> strides = strides_of(shape);
  const bool is_empty = element_count(shape) == 0;
  Indices indices;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    indices.push_back(code("$0$1", prefix, axis));
    const bool is_zero = is_empty || shape[axis] == 1;
    line("const i64 $0 = $1;", indices.back(),
         is_zero ? "0" : code("($0) / $1 % $2", offset, strides[axis], shape[axis]));
  }
  return indices;
}

std::string Kernel::load(const Operand& operand, const Piece& offset) {
  return to_value(operand.dtype, element(operand, offset));
}

void Kernel::store(const Operand& operand, const Piece& offset, const std::string& value) {
  set_element(operand, offset, to_stored(operand.dtype, operand.dtype, value));
}

std::string Kernel::element(const Operand& operand, const Piece& offset) {
  return code("x$0[$1]", parameter_number(inputs_, operand), offset);
}

void Kernel::set_element(const Operand& operand, const Piece& offset, const std::string& stored) {
  line("y$0[$1] = $2;", parameter_number(outputs_, operand), offset, stored);
}

std::string Kernel::definition() const {
  std::vector<std::string> parameters;
  parameters.reserve(inputs_.size() + outputs_.size());
  for (size_t i = 0; i < inputs_.size(); ++i) {
    parameters.push_back(code("GLOBAL const $0* x$1", stored_type(inputs_[i].dtype), i));
  }
  for (size_t i = 0; i < outputs_.size(); ++i) {
    parameters.push_back(code("GLOBAL $0* y$1", stored_type(outputs_[i].dtype), i));
  }
  Kernel closed = *this;
  closed.close(depth_);
  return code("($0) {\n  const i64 i = THREAD_INDEX;\n  if (i >= $1) return;\n$2",
              join(parameters, ", "), threads_, closed.body_);
}

}  // namespace conformance::kernels

#include "backends/kernels/operators/lowering.h"

#include <algorithm>
#include <numeric>

namespace conformance::kernels {

Lowering::Lowering(const Node& node, std::vector<Operand> inputs, Plan& plan, const Reader& reader)
    : node_(node),
      inputs_(std::move(inputs)),
      outputs_(node.outputs.size()),
      plan_(plan),
      reader_(reader) {}

bool Lowering::has_input(size_t index) const {
  return index < inputs_.size() && inputs_[index].exists();
}

const Operand& Lowering::input(size_t index) const {
  require(has_input(index), "input {} is missing", index);
  return inputs_[index];
}

Tensor Lowering::read(size_t index) const { return reader_(input(index)); }

Integers Lowering::integers_or_input(std::string_view name, size_t index) const {
  return has_input(index) ? read(index).integers() : integers_or(name, {});
}

const Attribute& Lowering::attribute(std::string_view name) const {
  require(has(name), "the attribute {} is missing", name);
  return *node_.attribute(name);
}

int64_t Lowering::integer_or(std::string_view name, int64_t fallback) const {
  return has(name) ? integer(name) : fallback;
}

Integers Lowering::integers_or(std::string_view name, Integers fallback) const {
  if (has(name) && !attribute(name).integers.empty()) return attribute(name).integers;
  return fallback;
}

std::string Lowering::text_or(std::string_view name, const std::string& fallback) const {
  return has(name) ? attribute(name).strings.at(0) : fallback;
}

bool Lowering::wants_output(size_t index) const {
  return index < node_.outputs.size() && !node_.outputs[index].empty();
}

Operand Lowering::output(size_t index, DType dtype, Shape shape) {
  return outputs_.at(index) = plan_.add_buffer(node_.outputs.at(index), dtype, std::move(shape));
}

void Lowering::output_view(size_t index, Operand operand) {
  outputs_.at(index) = std::move(operand);
}

void Lowering::output_constant(size_t index, const Tensor& tensor) {
  output_view(index, plan_.add_given(node_.outputs.at(index), tensor));
}

Operand Lowering::constant(const Tensor& tensor) { return plan_.add_given("attribute", tensor); }

std::vector<Operand> Lowering::finish() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    require<Unsupported>(outputs_[i].exists() || !wants_output(i), "no kernel computes output {}",
                         i);
  }
  for (const Kernel& kernel : kernels_) plan_.add_launch(node_, kernel);
  return outputs_;
}

int64_t resolve_axis(int64_t axis, int64_t rank) {
  require(axis >= -rank && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Integers resolve_axes(Integers axes, int64_t rank) {
  if (axes.empty()) {
    axes.resize(rank);
    std::iota(axes.begin(), axes.end(), 0);
  }
  for (int64_t& axis : axes) axis = resolve_axis(axis, rank);
  for (const int64_t axis : axes) {
    require(std::ranges::count(axes, axis) == 1, "axis {} is repeated", axis);
  }
  return axes;
}

Shape broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Shape shape = a;
  for (size_t i = 0; i < b.size(); ++i) {
    int64_t& length = shape[a.size() - b.size() + i];
    require(length == b[i] || length == 1 || b[i] == 1, "{} and {} do not broadcast", a, b);
    if (length == 1) length = b[i];
  }
  return shape;
}

void require_broadcasts_to(const Operand& operand, const Shape& shape) {
  require(broadcast(operand.shape, shape) == shape, "{} does not broadcast to {}", operand.shape,
          shape);
}

void require_float(const Operand& operand) {
  require<Unsupported>(is_float(operand.dtype), "the kernel takes floating types, not {}",
                       name_of(operand.dtype));
}

std::string sum_type(DType dtype) { return is_float(dtype) ? value_type(dtype) : "u64"; }

Rows::Rows(const Shape& shape, int64_t begin, int64_t end)
    : length(element_count(shape, begin, end)),
      stride(element_count(shape, end, std::ssize(shape))),
      count(element_count(shape, 0, begin) * stride) {}

std::string Rows::at(const Piece& position, const std::string& row) const {
  if (stride == 1) return code("$0 * $1 + ($2)", row, length, position);
  return code("($0 / $1 * $2 + ($3)) * $1 + $0 % $1", row, stride, length, position);
}

}  // namespace conformance::kernels

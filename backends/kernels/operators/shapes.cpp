// Operators that change only a shape, or that make a tensor from a shape.

#include <algorithm>
#include <cmath>

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

void view_as(Lowering& node, Shape shape) {
  node.output_view(0, node.input(0).reshaped(std::move(shape)));
}

void identity(Lowering& node) { node.output_view(0, node.input(0)); }

void reshape(Lowering& node) {
  const Operand& x = node.input(0);
  Shape shape = node.integers_or_input("shape", 1);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 0 || node.flag("allowzero")) continue;
    require(axis < x.shape.size(), "the input has no axis {} to copy", axis);
    shape[axis] = x.shape[axis];
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    const int64_t others = element_count(shape);
    require(others > 0, "-1 cannot be inferred beside a length of 0");
    *open = x.size() / others;
  }
  view_as(node, shape);
}

void flatten(Lowering& node) {
  const Operand& x = node.input(0);
  int64_t axis = node.integer("axis");
  if (axis != x.rank()) axis = resolve_axis(axis, x.rank());
  view_as(node, {element_count(x.shape, 0, axis), element_count(x.shape, axis, x.rank())});
}

void squeeze(Lowering& node) {
  const Operand& x = node.input(0);
  const Integers axes = resolve_axes(node.integers_or_input("axes", 1), x.rank());
  require<Unsupported>(!node.has_input(1) || node.input(1).size() > 0,
                       "the spec gives an empty list of axes no meaning");
  Shape shape;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.shape[axis] != 1 || std::ranges::count(axes, axis) == 0) shape.push_back(x.shape[axis]);
  }
  view_as(node, shape);
}

void unsqueeze(Lowering& node) {
  Shape shape = node.input(0).shape;
  Integers axes = node.integers_or_input("axes", 1);
  if (!axes.empty()) axes = resolve_axes(axes, std::ssize(shape) + std::ssize(axes));
  std::ranges::sort(axes);
  for (const int64_t axis : axes) shape.insert(shape.begin() + axis, 1);
  view_as(node, shape);
}

// Kernels are specialised to shapes, so a shape is a constant to them.
void shape_of(Lowering& node) {
  const Operand& x = node.input(0);
  const auto bound = [&](std::string_view name, int64_t fallback) {
    const int64_t axis = node.integer_or(name, fallback);
    return std::clamp<int64_t>(axis < 0 ? axis + x.rank() : axis, 0, x.rank());
  };
  const int64_t start = bound("start", 0);
  const int64_t end = std::max(start, bound("end", x.rank()));
  node.output_constant(0, Tensor::of_integers(DType::Int64, {end - start},
                                              {x.shape.begin() + start, x.shape.begin() + end}));
}

void size_of(Lowering& node) {
  node.output_constant(0, Tensor::of_integers(DType::Int64, {}, {node.input(0).size()}));
}

void constant(Lowering& node) {
  require(node.node().attributes.size() == 1, "exactly one attribute must give the value");
  const Attribute& value = node.node().attributes[0];
  if (!value.tensors.empty()) return node.output_constant(0, value.tensors[0]);
  if (value.name.starts_with("value_string")) require_kernel_type(DType::String);
  Shape shape;
  if (value.name.ends_with('s')) shape = {std::ssize(value.integers) + std::ssize(value.numbers)};
  node.output_constant(0, value.name.starts_with("value_int")
                              ? Tensor::of_integers(DType::Int64, shape, value.integers)
                              : Tensor::of_numbers(DType::Float32, shape, value.numbers));
}

void constant_of_shape(Lowering& node) {
  const Operand value =
      node.constant(node.has("value") ? node.attribute("value").tensors.at(0)
                                      : Tensor::of_numbers(DType::Float32, {}, {0}));
  require(value.size() == 1, "value must have one element");
  const Operand y = node.output(0, value.dtype, node.read(0).integers());
  Kernel& kernel = node.kernel(y.size());
  kernel.set_element(y, "i", kernel.element(value, 0));
}

void eye_like(Lowering& node) {
  const Operand& x = node.input(0);
  require(x.rank() == 2, "the input must be a matrix");
  const DType dtype = node.has("dtype") ? dtype_from_onnx(node.integer("dtype")) : x.dtype;
  node.kernel(x.size()).store(node.output(0, dtype, x.shape), "i",
                              code("i % $0 - i / $0 == $1 ? 1 : 0", x.shape[1], node.integer("k")));
}

int64_t range_length(const Tensor& start, const Tensor& limit, const Tensor& delta) {
  require(delta.number(0) != 0, "delta must not be 0");
  if (is_float(start.dtype())) {
    const DType precision = start.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
    const double span = round_to(precision, limit.number(0) - start.number(0));
    const double length = std::ceil(round_to(precision, span / delta.number(0)));
    require(length < 0x1p62, "the range has no finite length");
    return static_cast<int64_t>(std::max(length, 0.0));
  }
  const bool rises = delta.integer(0) > 0;
  const int64_t low = (rises ? start : limit).integer(0);
  const int64_t high = (rises ? limit : start).integer(0);
  if (high <= low) return 0;
  const auto step = static_cast<uint64_t>(delta.integer(0));
  const uint64_t span = static_cast<uint64_t>(high) - static_cast<uint64_t>(low);
  return static_cast<int64_t>((span - 1) / (rises ? step : 0 - step) + 1);
}

void range(Lowering& node) {
  const DType dtype = node.input(0).dtype;
  require<Unsupported>(node.integer_or("stash_type", 1) == 1, "the kernel needs stash_type=1");
  const Operand y = node.output(0, dtype, {range_length(node.read(0), node.read(1), node.read(2))});
  Kernel& kernel = node.kernel(y.size());
  kernel.store(y, "i",
               code("($0)$1 + ($0)i * ($0)$2", sum_type(dtype), kernel.load(node.input(0), 0),
                    kernel.load(node.input(2), 0)));
}

}  // namespace

Operators shape_operators() {
  return {
      {"Constant", 1, 25, constant},   {"ConstantOfShape", 9, 25, constant_of_shape},
      {"EyeLike", 9, 22, eye_like},    {"Flatten", 1, 25, flatten},
      {"Identity", 1, 25, identity},   {"Range", 11, 27, range},
      {"Reshape", 1, 25, reshape},     {"Shape", 1, 25, shape_of},
      {"Size", 1, 25, size_of},        {"Squeeze", 1, 25, squeeze},
      {"Unsqueeze", 1, 25, unsqueeze},
  };
}

}  // namespace conformance::kernels

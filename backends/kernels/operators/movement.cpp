// Operators that copy elements to places fixed by shapes and attributes.

#include <algorithm>

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

// A kernel with a thread for each output element, which the operator traces back to its source.
struct Move {
  Move(Lowering& node, const Shape& shape, size_t output = 0)
      : y(node.output(output, node.input(0).dtype, shape)),
        kernel(node.kernel(y.size())),
        indices(kernel.unravel(shape)) {}

  void copy_from(const Operand& x) {
    kernel.set_element(y, "i", kernel.element(x, offset_in(x.shape, indices)));
  }

  Operand y;
  Kernel& kernel;
  Indices indices;
};

// Transposes `x`, and gives the result the shape `result`.
void permute(Lowering& node, const Operand& x, const Integers& order, const Shape& result = {}) {
  const Shape shape = mapped(order, [&](int64_t axis) { return x.shape[axis]; });
  const Operand y = node.output(0, x.dtype, result.empty() ? shape : result);
  Kernel& kernel = node.kernel(y.size());
  const Indices output = kernel.unravel(shape);
  Indices source(output.size());
  for (size_t axis = 0; axis < order.size(); ++axis) source[order[axis]] = output[axis];
  kernel.set_element(y, "i", kernel.element(x, offset_in(x.shape, source)));
}

void transpose(Lowering& node) {
  const Operand& x = node.input(0);
  Integers order = resolve_axes(node.integers_or("perm", {}), x.rank());
  require(std::ssize(order) == x.rank(), "perm must name every axis");
  if (!node.has("perm")) std::ranges::reverse(order);
  permute(node, x, order);
}

int64_t block_size(const Lowering& node) {
  require(node.input(0).rank() == 4, "the input must have rank 4");
  require(node.integer("blocksize") > 0, "blocksize must be positive");
  return node.integer("blocksize");
}

void depth_to_space(Lowering& node) {
  const int64_t block = block_size(node);
  const Operand& x = node.input(0);
  const Shape& in = x.shape;
  const int64_t channels = in[1] / (block * block);
  const Shape result = {in[0], channels, in[2] * block, in[3] * block};
  if (node.text_or("mode", "DCR") == "DCR") {
    permute(node, x.reshaped({in[0], block, block, channels, in[2], in[3]}), {0, 3, 4, 1, 5, 2},
            result);
  } else {
    permute(node, x.reshaped({in[0], channels, block, block, in[2], in[3]}), {0, 1, 4, 2, 5, 3},
            result);
  }
}

void space_to_depth(Lowering& node) {
  const int64_t block = block_size(node);
  const Shape& in = node.input(0).shape;
  const int64_t height = in[2] / block;
  const int64_t width = in[3] / block;
  permute(node, node.input(0).reshaped({in[0], in[1], height, block, width, block}),
          {0, 3, 5, 1, 2, 4}, {in[0], in[1] * block * block, height, width});
}

void expand(Lowering& node) {
  Move(node, broadcast(node.input(0).shape, node.read(1).integers())).copy_from(node.input(0));
}

void tile(Lowering& node) {
  const Operand& x = node.input(0);
  Shape shape = node.read(1).integers();
  require(shape.size() == x.shape.size(), "repeats needs one value for each axis");
  for (int64_t axis = 0; axis < x.rank(); ++axis) shape[axis] *= x.shape[axis];
  Move move(node, shape);
  for (int64_t axis = 0; axis < x.rank(); ++axis)
    move.indices[axis] += code(" % $0", x.shape[axis]);
  move.copy_from(x);
}

void concatenate(Lowering& node) {
  Shape shape = node.input(0).shape;
  const int64_t axis = resolve_axis(node.integer_or("axis", 1), std::ssize(shape));
  int64_t total = 0;
  for (const Operand& part : node.inputs()) {
    require(part.shape.size() == shape.size(), "the inputs differ in rank");
    total += shape[axis] = part.shape[axis];
    require(part.shape == shape, "the inputs differ on another axis");
  }
  shape[axis] = total;
  Move move(node, shape);
  const std::string position = move.indices[axis];
  int64_t start = 0;
  for (const Operand& part : node.inputs()) {
    if (part.size() == 0) continue;
    move.kernel.open("if ($0 >= $1 && $0 < $2)", position, start, start + part.shape[axis]);
    move.indices[axis] = code("$0 - $1", position, start);
    move.copy_from(part);
    move.kernel.close();
    start += part.shape[axis];
  }
}

void split(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  const int64_t parts = std::ssize(node.node().outputs);
  const Integers lengths = node.integers_or_input("split", 1);
  require(lengths.empty() || std::ssize(lengths) == parts, "split needs one value for each output");
  const int64_t even = (x.shape[axis] + parts - 1) / parts;
  int64_t start = 0;
  for (int64_t part = 0; part < parts; ++part) {
    Shape shape = x.shape;
    shape[axis] = lengths.empty() ? std::min(even, x.shape[axis] - start) : lengths[part];
    Move move(node, shape, part);
    move.indices[axis] += code(" + $0", start);
    move.copy_from(x);
    start += shape[axis];
  }
  require(start == x.shape[axis], "the parts do not add up to the axis");
}

void slice(Lowering& node) {
  const Operand& x = node.input(0);
  const Integers starts = node.integers_or_input("starts", 1);
  const Integers ends = node.integers_or_input("ends", 2);
  const Integers axes = resolve_axes(node.integers_or_input("axes", 3), x.rank());
  const Integers steps = node.has_input(4) ? node.read(4).integers() : Integers(starts.size(), 1);
  require(
      ends.size() == starts.size() && steps.size() == starts.size() && axes.size() >= starts.size(),
      "starts, ends, axes and steps differ in length");
  Shape shape = x.shape;
  Integers firsts(x.rank(), 0);
  Integers strides(x.rank(), 1);
  for (size_t i = 0; i < starts.size(); ++i) {
    const int64_t length = x.shape[axes[i]];
    require(steps[i] != 0, "a step must not be 0");
    if (length == 0) continue;
    const int64_t step = strides[axes[i]] = std::clamp(steps[i], -length, length);
    const auto bounded = [&](int64_t index, int64_t low) {
      return std::clamp(index < 0 ? index + length : index, low, step > 0 ? length : length - 1);
    };
    const int64_t first = firsts[axes[i]] = bounded(starts[i], 0);
    const int64_t span = step > 0 ? bounded(ends[i], 0) - first : first - bounded(ends[i], -1);
    shape[axes[i]] = span <= 0 ? 0 : (span - 1) / std::abs(step) + 1;
  }
  Move move(node, shape);
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    move.indices[axis] = code("$0 + $1 * $2", firsts[axis], move.indices[axis], strides[axis]);
  }
  move.copy_from(x);
}

// Where a position outside [0, length) reads from.
std::string folded(const std::string& mode, const std::string& position, int64_t length) {
  require(length > 0, "mode {} cannot pad an empty axis", mode);
  if (mode == "edge" || length == 1) return code("clamped($0, 0, $1)", position, length - 1);
  if (mode == "wrap") return code("floor_remainder($0, $1)", position, length);
  require(mode == "reflect", "unknown mode {}", mode);
  const std::string phase = code("floor_remainder($0, $1)", position, 2 * (length - 1));
  return code("$0 < $1 ? $0 : $2 - $0", phase, length, 2 * (length - 1));
}

std::string pad_value(Lowering& node, Kernel& kernel) {
  const DType dtype = node.input(0).dtype;
  if (node.has("value")) return to_stored(dtype, dtype, literal(dtype, node.number("value")));
  return node.has_input(2) && node.input(2).size() > 0 ? kernel.element(node.input(2), 0) : "0";
}

// Negative pads crop first, and what is left is padded.
void pad(Lowering& node) {
  const Operand& x = node.input(0);
  const std::string mode = node.text_or("mode", "constant");
  const Integers pads = node.integers_or_input("pads", 1);
  Integers axes = resolve_axes(node.integers_or_input("axes", 3), x.rank());
  if (pads.empty()) axes.clear();
  require(pads.size() == 2 * axes.size(), "pads needs two values for each axis");
  Shape shape = x.shape;
  for (size_t i = 0; i < axes.size(); ++i) shape[axes[i]] += pads[i] + pads[i + axes.size()];
  Move move(node, shape);
  if (move.y.size() == 0) return;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t cropped = std::max<int64_t>(-pads[i], 0);
    const int64_t kept = x.shape[axes[i]] - cropped + std::min<int64_t>(pads[i + axes.size()], 0);
    std::string position = code("$0 - $1", move.indices[axes[i]], pads[i] + cropped);
    if (mode == "constant") {
      move.kernel.open("if ($0 < 0 || $0 >= $1)", position, kept);
      move.kernel.set_element(move.y, "i", pad_value(node, move.kernel));
      move.kernel.line("return;");
      move.kernel.close();
    } else {
      position = folded(mode, position, kept);
    }
    move.indices[axes[i]] = code("($0) + $1", position, cropped);
  }
  move.copy_from(x);
}

void triangle(Lowering& node) {
  const Operand& x = node.input(0);
  require(x.rank() >= 2, "the input must have at least two axes");
  require(!node.has_input(1) || node.input(1).size() == 1, "k must be a scalar");
  Move move(node, x.shape);
  Kernel& kernel = move.kernel;
  kernel.set_element(
      move.y, "i",
      code("$0 - $1 $2 $3 ? $4 : 0", move.indices.back(), move.indices[x.rank() - 2],
           node.flag("upper") ? ">=" : "<=",
           node.has_input(1) ? kernel.load(node.input(1), 0) : "0", kernel.element(x, "i")));
}

}  // namespace

Operators movement_operators() {
  return {
      {"Concat", 1, 13, concatenate},  {"DepthToSpace", 1, 13, depth_to_space},
      {"Expand", 8, 13, expand},       {"Pad", 2, 25, pad},
      {"Slice", 1, 13, slice},         {"SpaceToDepth", 1, 13, space_to_depth},
      {"Split", 2, 18, split},         {"Tile", 6, 13, tile},
      {"Transpose", 1, 25, transpose}, {"Trilu", 14, 14, triangle},
  };
}

}  // namespace conformance::kernels

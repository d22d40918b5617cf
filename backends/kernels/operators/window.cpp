#include "backends/kernels/operators/window.h"

namespace conformance::kernels {
namespace {

// `least` is also the default.
Integers list_attribute(const Lowering& node, std::string_view name, size_t count, int64_t least) {
  Integers values = node.integers_or(name, Integers(count, least));
  require(values.size() == count, "{} must have {}", name, counted(count, "value"));
  for (const int64_t value : values) require(value >= least, "{} must be at least {}", name, least);
  return values;
}

Window declared_window(const Lowering& node, const Shape& kernel) {
  Window window{.input = spatial_shape(node.input(0)), .kernel = kernel};
  const size_t rank = window.rank();
  require(kernel.size() == rank, "the kernel {} does not suit the input", kernel);
  window.strides = list_attribute(node, "strides", rank, 1);
  window.dilations = list_attribute(node, "dilations", rank, 1);
  const Integers pads = list_attribute(node, "pads", 2 * rank, 0);
  window.pads_begin.assign(pads.begin(), pads.begin() + rank);
  window.pads_end.assign(pads.begin() + rank, pads.end());
  return window;
}

// An odd cell goes to the end for SAME_UPPER, else to the beginning. An odd crop is at the end.
void share_padding(Window& window, size_t axis, int64_t total, const std::string& auto_pad) {
  window.pads_begin[axis] = total > 0 && auto_pad != "SAME_UPPER" ? (total + 1) / 2 : total / 2;
  window.pads_end[axis] = total - window.pads_begin[axis];
}

int64_t count_windows(const Window& window, size_t axis, bool ceil_mode) {
  const int64_t stride = window.strides[axis];
  const int64_t input_end = window.pads_begin[axis] + window.input[axis];
  // The furthest start of a window that fits; ceil_mode also admits one that partly does.
  const int64_t last_start =
      input_end + window.pads_end[axis] - window.reach(axis) + (ceil_mode ? stride - 1 : 0);
  require(last_start >= -stride, "the window is larger than the padded input");
  if (last_start < 0) return 0;
  const int64_t last = last_start / stride;
  return ceil_mode && last * stride >= input_end ? last : last + 1;
}

void note(Lowering& node, const Window& window) {
  node.derived = {{"WINDOW_SHAPE", window.kernel},
                  {"WINDOW_STRIDES", window.strides},
                  {"WINDOW_DILATIONS", window.dilations},
                  {"WINDOW_PADS_BEGIN", window.pads_begin},
                  {"WINDOW_PADS_END", window.pads_end}};
}

}  // namespace

Shape spatial_shape(const Operand& operand) {
  require(operand.rank() >= 2, "a batch and a channel axis are needed, not {}", operand.shape);
  return {operand.shape.begin() + 2, operand.shape.end()};
}

Shape with_leading(int64_t batch, int64_t channels, Shape spatial) {
  spatial.insert(spatial.begin(), {batch, channels});
  return spatial;
}

Indices with_leading(const std::string& batch, const std::string& channel, Indices spatial) {
  spatial.insert(spatial.begin(), {batch, channel});
  return spatial;
}

Window sliding_window(Lowering& node, const Shape& kernel) {
  Window window = declared_window(node, kernel);
  const std::string auto_pad = node.text_or("auto_pad", "NOTSET");
  for (size_t axis = 0; axis < window.rank(); ++axis) {
    if (!auto_pad.starts_with("SAME")) {
      window.output.push_back(
          count_windows(window, axis, node.flag("ceil_mode") && auto_pad != "VALID"));
      continue;
    }
    const int64_t stride = window.strides[axis];
    window.output.push_back((window.input[axis] + stride - 1) / stride);
    const int64_t covered = (window.output.back() - 1) * stride + window.reach(axis);
    const int64_t total = covered - window.input[axis];
    // Engines crop the input of a pooling whose windows leave cells out, but not of a convolution.
    share_padding(window, axis, total < 0 && node.node().op == "Conv" ? 0 : total, auto_pad);
  }
  note(node, window);
  return window;
}

Window transposed_window(Lowering& node, const Shape& kernel) {
  Window window = declared_window(node, kernel);
  const std::string auto_pad = node.text_or("auto_pad", "NOTSET");
  const Integers extra = list_attribute(node, "output_padding", window.rank(), 0);
  const Integers wanted = list_attribute(node, "output_shape", window.rank(), 0);
  for (size_t axis = 0; axis < window.rank(); ++axis) {
    const int64_t stride = window.strides[axis];
    const int64_t full = (window.input[axis] - 1) * stride + window.reach(axis) + extra[axis];
    if (node.has("output_shape") || auto_pad.starts_with("SAME")) {
      const int64_t total =
          full - (node.has("output_shape") ? wanted[axis] : window.input[axis] * stride);
      require<Unsupported>(total >= -1, "the spec does not say where a negative padding goes");
      require<Unsupported>(total <= 0 || total % 2 == 0 || node.version() > 1,
                           "version 1 contradicts itself on where an odd padding goes");
      share_padding(window, axis, total, auto_pad);
    }
    window.output.push_back(full - window.pads_begin[axis] - window.pads_end[axis]);
  }
  note(node, window);
  return window;
}

Taps loop_over_taps(Kernel& kernel, const Window& window, const Indices& output) {
  Taps taps{.in_kernel = kernel.loops("k", window.kernel), .is_inside = "1"};
  for (size_t axis = 0; axis < window.rank(); ++axis) {
    const std::string position = code("p$0", axis);
    kernel.line("const i64 $0 = $1 * $2 + $3 * $4 - $5;", position, output[axis + 2],
                window.strides[axis], taps.in_kernel[axis], window.dilations[axis],
                window.pads_begin[axis]);
    taps.in_input.push_back(position);
    const std::string test = code("$0 >= 0 && $0 < $1", position, window.input[axis]);
    taps.is_inside = axis == 0 ? test : taps.is_inside + " && " + test;
  }
  return taps;
}

}  // namespace conformance::kernels

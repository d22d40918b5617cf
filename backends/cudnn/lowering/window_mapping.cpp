#include "backends/cudnn/lowering/window_mapping.h"

#include <algorithm>

#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

// One axis of the forward operation, whose windows slide over `length` cells.
struct Axis {
  int64_t length;
  int64_t size;
  int64_t stride;
  int64_t dilation;
  int64_t begin;
  int64_t end;
  int64_t windows = 0;

  int64_t extent() const { return (size - 1) * dilation + 1; }
  // How far the last window reaches past the input.
  int64_t reach() const { return (windows - 1) * stride + extent() - begin - length; }
  // cuDNN's rule, and ONNX's without ceil_mode.
  int64_t windows_with(int64_t post) const {
    const int64_t room = begin + length + post - extent();
    return room < 0 ? 0 : room / stride + 1;
  }
};

Shape list_or(std::string_view name, Shape values, size_t count, int64_t least) {
  if (values.empty()) values.assign(count, least);
  require(values.size() == count, "{} must have {}, not {}", name, counted(count, "value"), values);
  for (const int64_t value : values) {
    require(value >= least, "{} must be at least {}, not {}", name, least, values);
    require<Unsupported>(value < 1 << 30, "{} {} is too large for cuDNN", name, values);
  }
  return values;
}

bool is_same(const WindowAttributes& attributes) { return attributes.auto_pad.starts_with("SAME"); }

std::vector<Axis> read_axes(const Shape& input, const WindowAttributes& attributes) {
  const size_t rank = input.size();
  require(rank > 0, "the input has no spatial axis");
  require<Unsupported>(rank <= 3, "cuDNN takes at most 3 spatial axes, not {}", rank);
  const Shape sizes = list_or("kernel_shape", attributes.kernel_shape, rank, 1);
  const Shape strides = list_or("strides", attributes.strides, rank, 1);
  const Shape dilations = list_or("dilations", attributes.dilations, rank, 1);
  const Shape pads = list_or("pads", attributes.pads, 2 * rank, 0);
  std::vector<Axis> axes;
  axes.reserve(rank);
  for (size_t i = 0; i < rank; ++i) {
    const int64_t dilation = sizes[i] == 1 ? 1 : dilations[i];
    axes.push_back({input[i], sizes[i], strides[i], dilation, pads[i], pads[i + rank]});
  }
  return axes;
}

void split_pad(Axis& axis, int64_t total, bool odd_cell_at_end) {
  total = std::max<int64_t>(total, 0);
  axis.begin = odd_cell_at_end ? total / 2 : total - total / 2;
  axis.end = total - axis.begin;
}

// Returns the total pad, which is negative where the windows leave cells over.
int64_t fit_same(Axis& axis, const WindowAttributes& attributes) {
  axis.windows = (axis.length + axis.stride - 1) / axis.stride;
  axis.begin = 0;
  const int64_t total = axis.reach();
  split_pad(axis, total, attributes.auto_pad == "SAME_UPPER");
  return total;
}

// cuDNN has neither ceil_mode nor an output length, so the post pad must settle the count.
// The declared one is kept where it does: more engines take equal pads.
int64_t post_pad(const Axis& axis) {
  require<Unsupported>(axis.windows > 0 && axis.length > 0, "cuDNN takes no empty tensor");
  if (axis.windows_with(axis.end) == axis.windows) return axis.end;
  const int64_t post = std::max<int64_t>(axis.reach(), 0);
  require<Unsupported>(axis.windows_with(post) == axis.windows,
                       "the output needs a negative pad, which cuDNN does not take");
  return post;
}

WindowMapping to_cudnn(const std::vector<Axis>& axes) {
  WindowMapping mapping;
  for (const Axis& axis : axes) {
    mapping.windows.sizes.push_back(axis.size);
    mapping.windows.strides.push_back(axis.stride);
    mapping.windows.dilations.push_back(axis.dilation);
    mapping.windows.pre_pads.push_back(axis.begin);
    mapping.windows.post_pads.push_back(post_pad(axis));
    mapping.output.push_back(axis.windows);
  }
  return mapping;
}

std::vector<Axis> pooling_axes(const Shape& input, const WindowAttributes& attributes) {
  std::vector<Axis> axes = read_axes(input, attributes);
  for (Axis& axis : axes) {
    require<Unsupported>(axis.dilation == 1, "cuDNN's pooling has no dilations");
    if (is_same(attributes)) {
      require<Unsupported>(fit_same(axis, attributes) >= -1,
                           "{} asks for a negative pad, which cuDNN does not take",
                           attributes.auto_pad);
    } else if (attributes.ceil_mode && attributes.auto_pad != "VALID") {
      axis.windows = axis.windows_with(axis.end + axis.stride - 1);
      const bool starts_late = (axis.windows - 1) * axis.stride >= axis.begin + axis.length;
      if (starts_late) --axis.windows;
    } else {
      axis.windows = axis.windows_with(axis.end);
    }
  }
  return axes;
}

}  // namespace

PoolingMapping map_max_pool(const Shape& input, const WindowAttributes& attributes) {
  const WindowMapping plain = to_cudnn(pooling_axes(input, attributes));
  return {.resample = {Resample::Mode::Max, plain.windows}, .output = plain.output};
}

PoolingMapping map_average_pool(const Shape& input, const WindowAttributes& attributes) {
  const std::vector<Axis> axes = pooling_axes(input, attributes);
  const WindowMapping plain = to_cudnn(axes);
  PoolingMapping mapping{.resample = {Resample::Mode::AverageExcludingPads, plain.windows},
                         .output = plain.output};
  const auto is_padded = [](const Axis& axis) { return axis.begin + axis.end > 0; };
  if (!attributes.count_include_pad || std::ranges::none_of(axes, is_padded)) return mapping;

  Windows& windows = mapping.resample.windows;
  const auto overhangs = [](const Axis& axis) { return axis.reach() > axis.end; };
  if (windows.pre_pads == windows.post_pads && std::ranges::none_of(axes, overhangs)) {
    mapping.resample.mode = Resample::Mode::AverageIncludingPads;
    return mapping;
  }
  // ONNX counts the declared pads but not the overhang of ceil_mode, and cuDNN counts all or none.
  // As real zeros the pads count, and only the overhang is left to exclude.
  for (size_t i = 0; i < axes.size(); ++i) {
    mapping.zeros_before.push_back(axes[i].begin);
    mapping.zeros_after.push_back(std::min(axes[i].end, windows.post_pads[i]));
    windows.pre_pads[i] = 0;
    windows.post_pads[i] -= mapping.zeros_after[i];
  }
  return mapping;
}

WindowMapping map_conv(const Shape& input, const WindowAttributes& attributes) {
  std::vector<Axis> axes = read_axes(input, attributes);
  for (Axis& axis : axes) {
    axis.windows = axis.windows_with(axis.end);
    if (is_same(attributes)) fit_same(axis, attributes);
  }
  return to_cudnn(axes);
}

// The parameters are those of the forward convolution from the output back to the input.
WindowMapping map_conv_transpose(const Shape& input, const WindowAttributes& attributes) {
  std::vector<Axis> axes = read_axes(input, attributes);
  const Shape extra = list_or("output_padding", attributes.output_padding, axes.size(), 0);
  Shape stated = attributes.output_shape;
  if (stated.size() == axes.size() + 2) stated.erase(stated.begin(), stated.begin() + 2);
  if (!stated.empty()) stated = list_or("output_shape", stated, axes.size(), 0);
  const bool odd_cell_at_end = attributes.version == 1 ? attributes.auto_pad != "SAME_LOWER"
                                                       : attributes.auto_pad == "SAME_UPPER";
  Shape output;
  for (size_t i = 0; i < axes.size(); ++i) {
    Axis& axis = axes[i];
    axis.windows = input[i];
    const int64_t full = (input[i] - 1) * axis.stride + axis.extent() + extra[i];
    axis.length = full - axis.begin - axis.end;
    if (!stated.empty() || is_same(attributes)) {
      axis.length = stated.empty() ? input[i] * axis.stride : stated[i];
      split_pad(axis, full - axis.length, odd_cell_at_end);
    }
    output.push_back(axis.length);
  }
  return {to_cudnn(axes).windows, output};
}

}  // namespace conformance::cudnn

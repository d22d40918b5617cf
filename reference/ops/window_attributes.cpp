#include "reference/ops/window_attributes.h"

#include <algorithm>

namespace conformance {
namespace {

// Keeps all window arithmetic far from overflow.
constexpr int64_t kLargest = int64_t{1} << 30;

void check_list(std::string_view name, const std::vector<int64_t>& values, size_t count,
                int64_t least) {
  require(values.size() == count, "{} must have {}, but is {}", name, counted(count, "value"),
          values);
  for (const int64_t value : values) {
    require(value >= least, "{} must be at least {}, but is {}", name, least, values);
    require<LimitExceeded>(value <= kLargest, "{} is above {}", name, kLargest);
  }
}

std::vector<int64_t> list_attribute(const Call& call, std::string_view name, size_t count,
                                    int64_t least) {
  std::vector<int64_t> values = call.integers_or(name, {});
  if (values.empty()) values.assign(count, least);
  check_list(name, values, count, least);
  return values;
}

}  // namespace

AutoPad auto_pad_of(const Call& call) {
  const std::string mode = call.text_or("auto_pad", "NOTSET");
  if (mode == "VALID") return AutoPad::Valid;
  if (mode == "SAME_UPPER") return AutoPad::SameUpper;
  if (mode == "SAME_LOWER") return AutoPad::SameLower;
  require(mode == "NOTSET" || mode.empty(),
          "auto_pad must be NOTSET, SAME_UPPER, SAME_LOWER or VALID, not '{}'", mode);
  return AutoPad::NotSet;
}

SlidingWindow read_window_attributes(const Call& call, const Shape& input, const Shape& kernel) {
  require(input.size() >= 2, "the input must have shape [N, C, spatial...], not {}", input);
  const size_t rank = input.size() - 2;
  check_list("kernel_shape", kernel, rank, 1);
  const std::vector<int64_t> strides = list_attribute(call, "strides", rank, 1);
  const std::vector<int64_t> dilations = list_attribute(call, "dilations", rank, 1);
  const std::vector<int64_t> pads = list_attribute(call, "pads", 2 * rank, 0);
  require(auto_pad_of(call) == AutoPad::NotSet || std::ranges::count(pads, 0) == std::ssize(pads),
          "pads cannot be used together with auto_pad");
  element_count(kernel);  // throws if the taps cannot be counted

  SlidingWindow geometry{.batch = input[0], .channels = input[1]};
  for (size_t i = 0; i < rank; ++i) {
    geometry.axes.push_back({.input = input[i + 2],
                             .kernel = kernel[i],
                             .stride = strides[i],
                             .dilation = dilations[i],
                             .pad_begin = pads[i],
                             .pad_end = pads[i + rank]});
  }
  return geometry;
}

int64_t same_total_pad(const WindowAxis& axis) {
  const int64_t windows = (axis.input + axis.stride - 1) / axis.stride;
  return (windows - 1) * axis.stride + axis.extent() - axis.input;
}

void split_pad(WindowAxis& axis, int64_t total, AutoPad mode) {
  axis.pad_begin = mode == AutoPad::SameUpper ? total / 2 : total - total / 2;
  axis.pad_end = total - axis.pad_begin;
}

int64_t window_count(const WindowAxis& axis, bool ceil) {
  const int64_t padded = axis.input + axis.pad_begin + axis.pad_end;
  const int64_t room = padded - axis.extent() + (ceil ? axis.stride - 1 : 0);
  require(room >= -axis.stride, "a window of {} does not fit a padded length of {}", axis.extent(),
          padded);
  return (room + axis.stride) / axis.stride;
}

}  // namespace conformance

#include "reference/ops/pooling/pooling_geometry.h"

#include "reference/ops/window_attributes.h"

namespace conformance {
namespace {

constexpr Ambiguity kLateWindow{"pool_late_window",
                                "a ceil_mode window that starts in the end padding is kept", true};
constexpr Ambiguity kValidWithCeil{"pool_valid_with_ceil",
                                   "ceil_mode rounds the length up under auto_pad=VALID", true};
constexpr Ambiguity kNegativeSamePad{"pool_negative_same_pad",
                                     "SAME_UPPER clamps a negative total pad to 0", false};
constexpr Ambiguity kNegativeLowerPad{"pool_negative_same_lower_pad",
                                      "SAME_LOWER crops one cell less at the beginning", true};
constexpr Ambiguity kOddCrop{"pool_odd_crop",
                             "SAME crops the odd cell at the beginning, not at the end", true};
constexpr Ambiguity kSameLength{"averagepool11_same_length",
                                "SAME gives floor(input / stride) cells", false};

// The spec says where an odd cell of padding goes, but not of cropping.
int64_t cropped_at_begin(const Call& call, int64_t crop, AutoPad mode) {
  if (crop >= 2 && call.takes_other_reading(kNegativeSamePad)) return 0;
  if (crop % 2 == 1) return crop / 2 + (call.takes_other_reading(kOddCrop) ? 1 : 0);
  if (mode == AutoPad::SameLower && call.takes_other_reading(kNegativeLowerPad))
    return crop / 2 - 1;
  return crop / 2;
}

void fit_same(const Call& call, WindowAxis& axis, AutoPad mode) {
  const int64_t total = same_total_pad(axis);
  axis.output = (axis.input + axis.stride - 1) / axis.stride;
  if (total >= 0) {
    split_pad(axis, total, mode);
  } else if (axis.output > 0) {
    axis.pad_begin = -cropped_at_begin(call, -total, mode);
    axis.pad_end = total - axis.pad_begin;
  }
  if (call.node().op == "AveragePool" && call.version() == 11 && !call.flag("ceil_mode") &&
      axis.input % axis.stride != 0 && call.takes_other_reading(kSameLength)) {
    --axis.output;
  }
}

void fit_ceil(const Call& call, WindowAxis& axis) {
  axis.output = window_count(axis, true);
  if (axis.output == 0 || axis.position(axis.output - 1, 0) < axis.input) return;
  // MaxPool and AveragePool say to drop it from opset 22 on; LpPool never does.
  const bool is_stated = call.version() >= 22 && call.node().op != "LpPool";
  if (!is_stated && call.takes_other_reading(kLateWindow)) return;
  --axis.output;
  axis.dropped_last_window = true;
}

void fit(const Call& call, WindowAxis& axis) {
  const AutoPad mode = auto_pad_of(call);
  if (mode == AutoPad::SameUpper || mode == AutoPad::SameLower) return fit_same(call, axis, mode);
  const bool ceil_mode = call.flag_or("ceil_mode", false);
  if (ceil_mode && mode == AutoPad::NotSet) return fit_ceil(call, axis);

  axis.output = window_count(axis);
  const bool ceil_differs = ceil_mode && window_count(axis, true) > axis.output;
  if (ceil_differs && call.takes_other_reading(kValidWithCeil)) fit_ceil(call, axis);
}

SlidingWindow global_geometry(const Shape& input) {
  require(input.size() >= 2, "the input must have shape [N, C, spatial...], not {}", input);
  SlidingWindow geometry{.batch = input[0], .channels = input[1]};
  for (size_t i = 2; i < input.size(); ++i) {
    geometry.axes.push_back({.input = input[i], .kernel = input[i], .output = 1});
  }
  return geometry;
}

}  // namespace

SlidingWindow pooling_geometry(const Call& call) {
  const Shape& input = call.tracked(0).shape();
  if (call.node().op.starts_with("Global")) return global_geometry(input);
  SlidingWindow geometry = read_window_attributes(call, input, call.integers("kernel_shape"));
  for (WindowAxis& axis : geometry.axes) fit(call, axis);
  return geometry;
}

}  // namespace conformance

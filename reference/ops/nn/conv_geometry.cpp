#include "reference/ops/nn/conv_geometry.h"

#include <algorithm>

#include "reference/ops/window_attributes.h"

namespace conformance {
namespace {

constexpr Ambiguity kNegativeSamePad{
    "conv_negative_same_pad", "SAME splits a negative total pad, and so crops the input", true};
constexpr Ambiguity kShortCrop{
    "conv_negative_same_pad_uneven",
    "SAME crops by a negative total pad, less at the beginning than at the end", true};
constexpr Ambiguity kSameOutputPadding{"convtranspose_same_output_padding",
                                       "SAME gives input * stride + output_padding cells", false};
constexpr Ambiguity kShortSame{"convtranspose_same_short",
                               "SAME adds no cells where the kernel is shorter than the stride",
                               true};
constexpr Ambiguity kSplitExcess{"convtranspose_negative_pad",
                                 "cells that no input reaches are added at both ends", true};
constexpr Ambiguity kOddPad{"convtranspose1_odd_pad",
                            "the odd cell of padding comes off the other end", true};

// Keeps length * stride far from overflow. Only an empty tensor can have a longer axis.
constexpr int64_t kLongest = int64_t{1} << 32;

bool is_same(AutoPad mode) { return mode == AutoPad::SameUpper || mode == AutoPad::SameLower; }

ConvGeometry read_attributes(const Call& call, const Shape& x, const Shape& w) {
  require(x.size() >= 3, "X must have shape [N, C, spatial...], not {}", x);
  require(w.size() == x.size(), "X {} and W {} must have the same rank", x, w);
  const Shape kernel(w.begin() + 2, w.end());
  const Shape stated = call.integers_or("kernel_shape", {});
  require(stated.empty() || stated == kernel, "kernel_shape {} does not match W {}", stated, w);
  const int64_t groups = call.integer("group");
  require(groups > 0 && x[1] % groups == 0, "group must divide the {} of X, but is {}",
          counted(x[1], "channel"), groups);
  require<LimitExceeded>(*std::max_element(x.begin() + 2, x.end()) <= kLongest,
                         "an axis of X is longer than {}", kLongest);
  return {.window = read_window_attributes(call, x, kernel), .groups = groups};
}

// The text speaks only of adding cells, so a total below zero is taken as none.
int64_t cropped_at_begin(const Call& call, int64_t crop, AutoPad mode) {
  const int64_t uneven = (crop - (mode == AutoPad::SameUpper ? 1 : 2)) / 2;
  if (uneven > 0 && call.takes_other_reading(kShortCrop)) return uneven;
  return crop >= 2 && call.takes_other_reading(kNegativeSamePad) ? crop / 2 : 0;
}

void fit(const Call& call, WindowAxis& axis, AutoPad mode) {
  if (!is_same(mode)) {
    axis.output = window_count(axis);
    return;
  }
  axis.output = (axis.input + axis.stride - 1) / axis.stride;
  const int64_t total = same_total_pad(axis);
  if (total >= 0) {
    split_pad(axis, total, mode);
  } else if (axis.output > 0) {
    axis.pad_begin = -cropped_at_begin(call, -total, mode);
  }
}

// What comes off the beginning of a transposed convolution that is `total` cells too long.
int64_t transposed_pad(const Call& call, int64_t total, AutoPad mode) {
  bool odd_cell_at_end = mode == AutoPad::SameUpper;
  if (total < 0) {
    const int64_t half = total >> 1;  // the official cases round down
    const int64_t split = odd_cell_at_end ? half : total - half;
    return split != 0 && call.takes_other_reading(kSplitExcess) ? split : 0;
  }
  if (call.version() == 1 && total % 2 == 1) {
    // Its equations are the reverse of later versions'. For SAME the attribute's text objects.
    odd_cell_at_end = (mode != AutoPad::SameLower) != call.takes_other_reading(kOddPad);
  }
  return odd_cell_at_end ? total / 2 : total - total / 2;
}

int64_t same_transposed_length(const Call& call, const WindowAxis& axis, int64_t full,
                               int64_t output_padding) {
  const int64_t length = axis.input * axis.stride;
  if (full < length && call.takes_other_reading(kShortSame)) return full;
  if (output_padding > 0 && call.takes_other_reading(kSameOutputPadding)) {
    return length + output_padding;
  }
  return length;
}

// Empty if the node states none.
Shape stated_output_shape(const Call& call, const ConvGeometry& geometry) {
  Shape shape = call.integers_or("output_shape", {});
  const size_t rank = geometry.window.axes.size();
  // Only later versions forbid the batch and the channels here.
  if (call.version() == 1 && shape.size() == rank + 2 && shape[0] == geometry.window.batch &&
      shape[1] == geometry.maps) {
    shape.erase(shape.begin(), shape.begin() + 2);
  }
  require(shape.empty() || shape.size() == rank, "output_shape must have {}, but is {}",
          counted(rank, "value"), shape);
  require<LimitExceeded>(element_count(shape) <= kLongest, "output_shape is above {}", kLongest);
  return shape;
}

}  // namespace

Shape ConvGeometry::output_shape() const {
  Shape shape = window.output_shape();
  shape[1] = maps;
  return shape;
}

ConvGeometry conv_geometry(const Call& call, const Shape& x, const Shape& w) {
  ConvGeometry geometry = read_attributes(call, x, w);
  require(w[1] == x[1] / geometry.groups, "W {} must have C / group = {}", w,
          counted(x[1] / geometry.groups, "channel"));
  require(w[0] % geometry.groups == 0, "group must divide the {} of W, but is {}",
          counted(w[0], "feature map"), geometry.groups);
  geometry.maps = w[0];
  for (WindowAxis& axis : geometry.window.axes) fit(call, axis, auto_pad_of(call));
  return geometry;
}

ConvGeometry conv_transpose_geometry(const Call& call, const Shape& x, const Shape& w) {
  ConvGeometry geometry = read_attributes(call, x, w);
  require(w[0] == x[1], "W {} must begin with the {} of X", w, counted(x[1], "channel"));
  geometry.maps = element_count(Shape{w[1], geometry.groups});
  const size_t rank = geometry.window.axes.size();
  const AutoPad mode = auto_pad_of(call);
  const Shape stated = stated_output_shape(call, geometry);
  Shape paddings = call.integers_or("output_padding", {});
  if (paddings.empty()) paddings.resize(rank);
  require(paddings.size() == rank, "output_padding must have {}, but is {}", counted(rank, "value"),
          paddings);

  for (size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = geometry.window.axes[i];
    const int64_t limit = call.version() == 1 ? kLongest : std::max(axis.stride, axis.dilation);
    require(0 <= paddings[i] && paddings[i] < limit,
            "output_padding {} must be at least 0, and less than the stride or the dilation",
            paddings);
    const int64_t full = axis.stride * (axis.input - 1) + paddings[i] + axis.extent();
    if (stated.empty() && !is_same(mode)) {
      axis.output = full - axis.pad_begin - axis.pad_end;
    } else {
      axis.output =
          stated.empty() ? same_transposed_length(call, axis, full, paddings[i]) : stated[i];
      axis.pad_begin = transposed_pad(call, full - axis.output, mode);
    }
    require(axis.output >= 0, "pads take more than the {} of an axis", counted(full, "cell"));
  }
  return geometry;
}

}  // namespace conformance

#pragma once

// The geometry of pooling and convolution. It shares no code with the reference, which judges it.

#include "backends/kernels/operators/lowering.h"

namespace conformance::kernels {

// Each list has one entry for each spatial axis.
struct Window {
  Shape input;
  Shape kernel;
  Integers strides;
  Integers dilations;
  Integers pads_begin;  // negative where auto_pad crops
  Integers pads_end;
  Shape output;

  size_t rank() const { return input.size(); }
  int64_t reach(size_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }
};

// The lengths after the first two, which are the batch and the channels.
Shape spatial_shape(const Operand& operand);
Shape with_leading(int64_t batch, int64_t channels, Shape spatial);

// These read the node's attributes, and note the result in Lowering::derived.
Window sliding_window(Lowering& node, const Shape& kernel);
Window transposed_window(Lowering& node, const Shape& kernel);

// The taps of the window of one output element, in loops that the caller closes.
struct Taps {
  Indices in_kernel;
  Indices in_input;       // spatial positions, which may lie outside
  std::string is_inside;  // of the input
};

// `output` holds the indices of the element, batch and channel included.
Taps loop_over_taps(Kernel& kernel, const Window& window, const Indices& output);

Indices with_leading(const std::string& batch, const std::string& channel, Indices spatial);

}  // namespace conformance::kernels

#pragma once

#include <cstdint>
#include <vector>

#include "reference/core/shape.h"

namespace conformance {

// How a window slides along one spatial axis. Negative pads crop.
struct WindowAxis {
  int64_t input = 0;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_begin = 0;
  int64_t pad_end = 0;
  int64_t output = 0;
  bool dropped_last_window = false;  // ceil_mode asked for one more, starting in the end padding

  int64_t extent() const { return (kernel - 1) * dilation + 1; }
  // The input position under a tap; outside [0, input) it is padding or overhang.
  int64_t position(int64_t window, int64_t tap) const {
    return window * stride - pad_begin + tap * dilation;
  }
};

// Where the taps of one window fall.
struct Window {
  std::vector<int64_t> inputs;  // offsets within one input plane, in row-major order
  int64_t padding = 0;          // taps on declared padding
  int64_t overhang = 0;         // taps that ceil_mode pushes past the declared padding
  bool is_late = false;         // ceil_mode added it, and it starts past the input

  // What AveragePool divides by. Overhang never counts.
  int64_t divisor(bool count_include_pad) const {
    return std::ssize(inputs) + (count_include_pad ? padding : 0);
  }
};

// The windows over the planes of an [N, C, spatial...] tensor. All planes have the same windows.
struct SlidingWindow {
  int64_t batch = 0;
  int64_t channels = 0;
  std::vector<WindowAxis> axes;

  Shape output_shape() const;
  int64_t plane_count() const { return batch * channels; }
  int64_t input_plane_size() const;
  int64_t output_plane_size() const;

  // `offset` is within one output plane.
  Window window(int64_t offset) const;
  // The same into an existing window, whose memory it reuses.
  void find_window(int64_t offset, Window& window) const;
};

}  // namespace conformance

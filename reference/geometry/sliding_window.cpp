#include "reference/geometry/sliding_window.h"

#include <algorithm>
#include <utility>

namespace conformance {
namespace {

// How many of a window's taps lie before `limit`.
int64_t taps_before(const WindowAxis& axis, int64_t window, int64_t limit) {
  const int64_t room = limit - axis.position(window, 0);
  return room <= 0 ? 0 : std::min(axis.kernel, (room - 1) / axis.dilation + 1);
}

}  // namespace

Shape SlidingWindow::output_shape() const {
  Shape shape{batch, channels};
  for (const WindowAxis& axis : axes) shape.push_back(axis.output);
  return shape;
}

int64_t SlidingWindow::input_plane_size() const {
  int64_t size = 1;
  for (const WindowAxis& axis : axes) size *= axis.input;
  return size;
}

int64_t SlidingWindow::output_plane_size() const {
  return element_count(output_shape(), 2, std::ssize(axes) + 2);
}

Window SlidingWindow::window(int64_t offset) const {
  Window result{.inputs = {0}};
  int64_t declared_taps = 1;
  int64_t all_taps = 1;
  int64_t step = output_plane_size();
  for (const WindowAxis& axis : axes) {
    step /= axis.output;
    const int64_t index = offset / step % axis.output;
    const int64_t first = taps_before(axis, index, 0);
    const int64_t end = taps_before(axis, index, axis.input);
    const int64_t declared = taps_before(axis, index, axis.input + axis.pad_end);

    std::vector<int64_t> inputs;
    for (const int64_t outer : result.inputs) {
      for (int64_t tap = first; tap < end; ++tap) {
        inputs.push_back(outer * axis.input + axis.position(index, tap));
      }
    }
    result.inputs = std::move(inputs);
    result.is_late = result.is_late || (end == 0 && declared < axis.kernel);
    declared_taps *= declared;
    all_taps *= axis.kernel;
  }
  result.padding = declared_taps - std::ssize(result.inputs);
  result.overhang = all_taps - declared_taps;
  return result;
}

}  // namespace conformance

#include "reference/geometry/sliding_window.h"

#include <ranges>

#include "reference/core/require.h"

namespace conformance {
namespace {

// How many of a window's taps lie before `limit`.
int64_t taps_before(const WindowAxis& axis, int64_t window, int64_t limit) {
  const int64_t room = limit - axis.position(window, 0);
  if (room <= 0) return 0;
  return room >= axis.extent() ? axis.kernel : (room - 1) / axis.dilation + 1;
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
  int64_t size = 1;
  for (const WindowAxis& axis : axes) {
    // Pads alone can ask for this, before any tensor is held to its limit.
    require(!__builtin_mul_overflow(size, axis.output, &size), "there are over 2^63 windows");
  }
  return size;
}

Window SlidingWindow::window(int64_t offset) const {
  Window found;
  find_window(offset, found);
  return found;
}

// From the innermost axis out: each axis repeats the offsets found so far once for each tap.
void SlidingWindow::find_window(int64_t offset, Window& window) const {
  std::vector<int64_t>& inputs = window.inputs;
  inputs.assign(1, 0);
  window.is_late = false;
  int64_t declared_taps = 1;
  int64_t all_taps = 1;
  int64_t step = 1;
  for (const WindowAxis& axis : std::views::reverse(axes)) {
    const int64_t index = offset % axis.output;
    offset /= axis.output;
    const int64_t first = taps_before(axis, index, 0);
    const int64_t end = taps_before(axis, index, axis.input);
    const int64_t declared = taps_before(axis, index, axis.input + axis.pad_end);

    const int64_t inner = std::ssize(inputs);
    inputs.resize(inner * (end - first));
    for (int64_t tap = end - 1; tap >= first; --tap) {
      for (int64_t i = 0; i < inner; ++i) {
        inputs[(tap - first) * inner + i] = inputs[i] + axis.position(index, tap) * step;
      }
    }
    step *= axis.input;
    window.is_late = window.is_late || (end == 0 && declared < axis.kernel);
    declared_taps *= declared;
    all_taps *= axis.kernel;
  }
  window.padding = declared_taps - std::ssize(inputs);
  window.overhang = all_taps - declared_taps;
}

}  // namespace conformance

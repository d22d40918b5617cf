#include <algorithm>
#include <utility>

#include "reference/ops/pooling/pooling.h"
#include "reference/ops/window_attributes.h"

namespace conformance {
namespace {

constexpr Ambiguity kIndexedShape{"maxunpool_output_shape",
                                  "the indices address output_shape, not the default shape", true};

Shape default_shape(const Call& call, const Shape& input) {
  SlidingWindow geometry = read_window_attributes(call, input, call.integers("kernel_shape"));
  for (WindowAxis& axis : geometry.axes) {
    axis.output = (axis.input - 1) * axis.stride + axis.kernel - axis.pad_begin - axis.pad_end;
  }
  return geometry.output_shape();
}

// Whether every index has a place when read against `inner`, which is then padded to `outer`.
bool fits_by_padding(const Tensor& indices, const Shape& inner, const Shape& outer) {
  for (size_t axis = 0; axis < inner.size(); ++axis) {
    if (inner[axis] < 0 || inner[axis] > outer[axis]) return false;
  }
  const int64_t count = element_count(inner);
  return std::ranges::all_of(indices.integers(), [&](int64_t index) { return index < count; });
}

}  // namespace

Outputs max_unpool(const Call& call) {
  const Tensor& x = call.tensor(0);
  const Tensor& indices = call.parameter(1);
  require(indices.shape() == x.shape(), "I must have the shape of X, {}, not {}", x.shape(),
          indices.shape());
  Shape indexed = default_shape(call, x.shape());
  const Shape shape = call.has_input(2) ? call.input_integers(2) : indexed;
  require(shape.size() == indexed.size(), "output_shape must have the rank of X, but is {}", shape);
  if (shape != indexed &&
      (!fits_by_padding(indices, indexed, shape) || call.takes_other_reading(kIndexedShape))) {
    indexed = shape;
  }

  TensorBuilder y(x.dtype(), shape);
  const int64_t count = element_count(indexed);
  std::vector<int64_t> source_of(y.size(), -1);
  for (int64_t i = 0; i < x.size(); ++i) {
    const int64_t index = indices.integer(i);
    require(0 <= index && index < count, "index {} lies outside the shape {}", index, indexed);
    const int64_t output = offset_of(index_of(index, indexed), shape);
    int64_t& source = source_of[output];
    if (source < 0) {
      y.copy(output, x, i);
      source = i;
    } else if (x.bits(source) != x.bits(i)) {
      y.set_undefined(output);  // the spec does not say which of two writes wins
    }
  }
  return {std::move(y).finish()};
}

}  // namespace conformance

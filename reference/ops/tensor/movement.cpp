#include "reference/ops/tensor/movement.h"

#include <utility>

#include "reference/core/require.h"
#include "reference/geometry/axes.h"
#include "reference/geometry/broadcast.h"

namespace conformance {
namespace {

struct Walk {
  int64_t length;
  int64_t step;
};

// Takes neighbouring axes as one where that visits the same offsets, so that runs are long.
std::vector<Walk> merged_walks(const Shape& shape, const std::vector<int64_t>& steps) {
  std::vector<Walk> walks;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (!walks.empty() && walks.back().step == steps[axis] * shape[axis]) {
      walks.back() = {walks.back().length * shape[axis], steps[axis]};
    } else {
      walks.push_back({shape[axis], steps[axis]});
    }
  }
  return walks;
}

// Returns the offset in `y` after the last element written.
int64_t copy_walks(TensorBuilder& y, int64_t to, const Tensor& x, int64_t from,
                   std::span<const Walk> walks) {
  if (walks.empty() || (walks.size() == 1 && walks[0].step == 1)) {
    const int64_t count = walks.empty() ? 1 : walks[0].length;
    y.copy(to, x, from, count);
    return to + count;
  }
  for (int64_t i = 0; i < walks[0].length; ++i) {
    to = copy_walks(y, to, x, from + i * walks[0].step, walks.subspan(1));
  }
  return to;
}

}  // namespace

Tensor strided_copy(const Tensor& x, const Shape& shape, int64_t first,
                    const std::vector<int64_t>& steps) {
  TensorBuilder y(x.dtype(), shape);
  if (y.size() > 0) copy_walks(y, 0, x, first, merged_walks(shape, steps));
  return std::move(y).finish();
}

Tensor concatenate(const std::vector<Tensor>& parts, int64_t axis) {
  require(!parts.empty(), "there must be at least one tensor to join");
  axis = normalize_axis(axis, parts[0].rank());
  Shape shape = parts[0].shape();
  shape[axis] = 0;
  for (const Tensor& part : parts) {
    Shape others = part.shape();
    if (others.size() == shape.size()) others[axis] = shape[axis];
    require(others == shape, "shapes {} and {} may differ only along axis {}", parts[0].shape(),
            part.shape(), axis);
    require(part.dtype() == parts[0].dtype(), "element types differ: {} and {}",
            name_of(parts[0].dtype()), name_of(part.dtype()));
    require<LimitExceeded>(!__builtin_add_overflow(shape[axis], part.dim(axis), &shape[axis]),
                           "the joined axis is longer than 2^63");
  }

  TensorBuilder y(parts[0].dtype(), shape);
  const int64_t outer = y.size() == 0 ? 0 : element_count(shape, 0, axis);
  int64_t to = 0;
  for (int64_t block = 0; block < outer; ++block) {
    for (const Tensor& part : parts) {
      const int64_t run = part.size() / outer;
      y.copy(to, part, block * run, run);
      to += run;
    }
  }
  return std::move(y).finish();
}

Tensor stack(const std::vector<Tensor>& parts, int64_t axis) {
  const std::vector<Tensor> raised = mapped(parts, [&](const Tensor& part) {
    require(part.shape() == parts[0].shape(), "tensors to stack must have one shape, not {} and {}",
            parts[0].shape(), part.shape());
    Shape shape = part.shape();
    shape.insert(shape.begin() + normalize_axis(axis, part.rank() + 1), 1);
    return part.reshaped(std::move(shape));
  });
  return concatenate(raised, axis);
}

Tensor slice_along(const Tensor& x, int64_t axis, int64_t begin, int64_t end) {
  axis = normalize_axis(axis, x.rank());
  require(0 <= begin && begin <= end && end <= x.dim(axis),
          "positions {} to {} lie outside axis {} of shape {}", begin, end, axis, x.shape());
  Shape shape = x.shape();
  shape[axis] = end - begin;
  const std::vector<int64_t> steps = strides_of(x.shape());
  return strided_copy(x, shape, begin * steps[axis], steps);
}

Tensor element_along(const Tensor& x, int64_t axis, int64_t position) {
  Shape shape = x.shape();
  shape.erase(shape.begin() + normalize_axis(axis, x.rank()));
  return take_along(x, axis, {position}).reshaped(std::move(shape));
}

Tensor take_along(const Tensor& x, int64_t axis, const std::vector<int64_t>& positions) {
  axis = normalize_axis(axis, x.rank());
  const AxisView view = view_along(x.shape(), axis);
  for (const int64_t position : positions) {
    require(0 <= position && position < view.length,
            "position {} lies outside an axis of length {}", position, view.length);
  }
  Shape shape = x.shape();
  shape[axis] = std::ssize(positions);

  TensorBuilder y(x.dtype(), shape);
  for (int64_t block = 0, to = 0; to < y.size(); ++block) {
    for (const int64_t position : positions) {
      y.copy(to, x, (block * view.length + position) * view.inner, view.inner);
      to += view.inner;
    }
  }
  return std::move(y).finish();
}

std::vector<Tensor> split_along(const Tensor& x, int64_t axis,
                                const std::vector<int64_t>& lengths) {
  const int64_t total = x.dim(normalize_axis(axis, x.rank()));
  std::vector<Tensor> pieces;
  int64_t begin = 0;
  for (const int64_t length : lengths) {
    require(length >= 0, "the lengths of a split must not be negative, but are {}", lengths);
    if (length > total - begin) break;
    pieces.push_back(slice_along(x, axis, begin, begin + length));
    begin += length;
  }
  require(begin == total && pieces.size() == lengths.size(),
          "the lengths {} must add up to the length of the axis, {}", lengths, total);
  return pieces;
}

Tensor transpose(const Tensor& x, const std::vector<int64_t>& order) {
  require(std::ssize(order) == x.rank(), "the permutation {} must name each of the {} axes", order,
          x.rank());
  const std::vector<int64_t> strides = strides_of(x.shape());
  Shape shape;
  std::vector<int64_t> steps;
  for (const int64_t axis : normalize_axes(order, x.rank())) {
    shape.push_back(x.dim(axis));
    steps.push_back(strides[axis]);
  }
  return strided_copy(x, shape, 0, steps);
}

Tensor broadcast_to(const Tensor& x, const Shape& shape) {
  require(broadcast_shapes(x.shape(), shape) == shape, "shape {} does not broadcast to {}",
          x.shape(), shape);
  if (element_count(shape) == x.size()) return x.reshaped(shape);
  std::vector<int64_t> steps = strides_of(x.shape());
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    if (x.dim(axis) == 1) steps[axis] = 0;
  }
  steps.insert(steps.begin(), shape.size() - steps.size(), 0);
  return strided_copy(x, shape, 0, steps);
}

}  // namespace conformance

#include "reference/geometry/axes.h"

#include <numeric>

#include "reference/core/require.h"

namespace conformance {

int64_t normalize_axis(int64_t axis, int64_t rank) {
  require(-rank <= axis && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

std::vector<int64_t> normalize_axes(std::vector<int64_t> axes, int64_t rank) {
  std::vector<bool> seen(rank);
  for (int64_t& axis : axes) {
    axis = normalize_axis(axis, rank);
    require(!seen[axis], "axis {} is named twice", axis);
    seen[axis] = true;
  }
  return axes;
}

std::vector<int64_t> consecutive(int64_t begin, int64_t end) {
  std::vector<int64_t> numbers(end - begin);
  std::iota(numbers.begin(), numbers.end(), begin);
  return numbers;
}

std::vector<int64_t> offsets_within(const Shape& part, const Shape& shape) {
  std::vector<int64_t> offsets;
  Index index(shape.size());
  do {
    offsets.push_back(offset_of(index, shape));
  } while (next_index(index, part));
  return offsets;
}

AxisView view_along(const Shape& shape, int64_t axis) {
  const int64_t rank = std::ssize(shape);
  axis = normalize_axis(axis, rank);
  return {element_count(shape, 0, axis), shape[axis], element_count(shape, axis + 1, rank)};
}

}  // namespace conformance

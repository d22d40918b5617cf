#include "reference/core/shape.h"

#include <algorithm>

#include "reference/core/require.h"

namespace conformance {

int64_t element_count(std::span<const int64_t> shape) {
  // Zeros are left out of the check, so that the strides of an empty tensor cannot overflow.
  int64_t count = 1;
  bool empty = false;
  for (const int64_t length : shape) {
    require(length >= 0, "a dimension is negative: {}", length);
    empty = empty || length == 0;
    if (__builtin_mul_overflow(count, std::max<int64_t>(length, 1), &count)) {
      fail<LimitExceeded>("shape {} has over 2^63 elements", Shape(shape.begin(), shape.end()));
    }
  }
  return empty ? 0 : count;
}

int64_t element_count(const Shape& shape, int64_t begin, int64_t end) {
  require(0 <= begin && begin <= end && end <= std::ssize(shape), "shape {} has too few dimensions",
          shape);
  return element_count(std::span(shape).subspan(begin, end - begin));
}

std::vector<int64_t> strides_of(const Shape& shape) {
  std::vector<int64_t> strides(shape.size(), 1);
  for (int64_t axis = std::ssize(shape) - 1; axis > 0; --axis) {
    strides[axis - 1] = strides[axis] * shape[axis];
  }
  return strides;
}

int64_t offset_of(const Index& index, const Shape& shape) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) offset = offset * shape[axis] + index[axis];
  return offset;
}

Index index_of(int64_t offset, const Shape& shape) {
  Index index(shape.size());
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0 && offset > 0; --axis) {
    index[axis] = offset % shape[axis];
    offset /= shape[axis];
  }
  return index;
}

bool next_index(Index& index, const Shape& shape) {
  for (int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

}  // namespace conformance

#pragma once

#include <cstdint>
#include <vector>

#include "reference/core/shape.h"

namespace conformance {

// Maps an axis in [-rank, rank) to [0, rank). Throws InvalidModel for any other.
int64_t normalize_axis(int64_t axis, int64_t rank);

// The same for a list, in its order. Throws InvalidModel for an axis that is named twice.
std::vector<int64_t> normalize_axes(std::vector<int64_t> axes, int64_t rank);

// begin, begin + 1, ..., end - 1
std::vector<int64_t> consecutive(int64_t begin, int64_t end);

// The offsets of the elements whose index is 0 on every axis of length 1 in `part`.
std::vector<int64_t> offsets_within(const Shape& part, const Shape& shape);

// A shape seen as [outer, length, inner] around one axis. A lane runs along that axis.
struct AxisView {
  int64_t outer;
  int64_t length;
  int64_t inner;

  int64_t lane_count() const { return outer * inner; }
  int64_t offset(int64_t lane, int64_t position) const {
    return (lane / inner * length + position) * inner + lane % inner;
  }
};

AxisView view_along(const Shape& shape, int64_t axis);

}  // namespace conformance

#include "reference/geometry/broadcast.h"

#include <algorithm>

#include "reference/core/require.h"

namespace conformance {
namespace {

int64_t length_from_back(const Shape& shape, size_t back) {
  return back <= shape.size() ? shape[shape.size() - back] : 1;
}

}  // namespace

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  Shape shape(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t left = length_from_back(a, back);
    const int64_t right = length_from_back(b, back);
    require(left == right || left == 1 || right == 1, "shapes {} and {} do not broadcast", a, b);
    shape[shape.size() - back] = left == 1 ? right : left;
  }
  return shape;
}

Broadcast::Broadcast(const Shape& from, const Shape& to)
    : is_identity_(element_count(from) == element_count(to)) {
  require(from.size() <= to.size(), "shape {} does not broadcast to {}", from, to);
  int64_t step = 1;
  int64_t source_step = 1;
  for (size_t back = 1; back <= to.size(); ++back) {
    const int64_t length = length_from_back(from, back);
    require(length == 1 || length == length_from_back(to, back),
            "shape {} does not broadcast to {}", from, to);
    if (length > 1 && !runs_.empty() && runs_.back().step * runs_.back().length == step) {
      runs_.back().length *= length;
    } else if (length > 1) {
      runs_.push_back({step, length, source_step});
    }
    step *= length_from_back(to, back);
    source_step *= length;
  }
}

}  // namespace conformance

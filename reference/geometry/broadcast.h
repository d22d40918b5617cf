#pragma once

#include <cstdint>
#include <vector>

#include "reference/core/shape.h"

namespace conformance {

// NumPy's rule. Throws InvalidModel if the shapes do not fit.
Shape broadcast_shapes(const Shape& a, const Shape& b);

// Maps offsets in a tensor of shape `to` onto a tensor of shape `from` that is stretched to it.
class Broadcast {
 public:
  // Throws InvalidModel unless `from` broadcasts one way to `to`.
  Broadcast(const Shape& from, const Shape& to);

  int64_t operator()(int64_t offset) const {
    if (is_identity_) return offset;
    int64_t source = 0;
    for (const Run& run : runs_) source += offset / run.step % run.length * run.source_step;
    return source;
  }

 private:
  // Neighbouring axes that are not stretched, taken as one.
  struct Run {
    int64_t step;
    int64_t length;
    int64_t source_step;
  };

  bool is_identity_;
  std::vector<Run> runs_;
};

}  // namespace conformance

#pragma once

// Seeded tensors with the same bits on every machine: they use nothing from <random> or libm.

#include <cstdint>
#include <string_view>

#include "reference/core/tensor.h"

namespace conformance {

class SeededTensors {
 public:
  // Each label gives a stream of its own.
  SeededTensors(uint64_t seed, std::string_view label);

  // Even over [low, high). Integers are rounded down.
  Tensor uniform(DType dtype, const Shape& shape, double low, double high);

  // The weights of revision 1, for a layer that sums `fan_in` products. About eight of each sum are
  // large and the rest small, which keeps a worst-case bound narrow.
  Tensor concentrated_weights(const Shape& shape, int64_t fan_in);

 private:
  double fraction();

  uint64_t state_;
};

}  // namespace conformance

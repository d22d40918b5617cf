#pragma once

#include <algorithm>
#include <cmath>

#include "reference/core/tensor.h"

namespace conformance {

// Of the finite elements; 0 if there is none.
inline double largest_magnitude_of(const Tensor& x) {
  double largest = 0;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (std::isfinite(x.number(i))) largest = std::max(largest, std::abs(x.number(i)));
  }
  return largest;
}

}  // namespace conformance

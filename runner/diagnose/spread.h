#pragma once

#include <cstdint>

#include "runner/diagnose/observation.h"

namespace conformance {

// Errors relative to the scale of each element: its magnitude, or its tensor's median one if that
// is larger.
struct Spread {
  double rms = 0;
  double worst = 0;  // infinite if an element differs and is not a finite float of the type
  int64_t count = 0;
  int64_t differing = 0;
};

// Over the tensors of type `dtype`; those of other types may not be wrong. With `most_samples`,
// only about that many elements of each are read.
Spread spread_between(const Tensors& actual, const Tensors& computed, DType dtype,
                      int64_t most_samples = INT64_MAX);

}  // namespace conformance

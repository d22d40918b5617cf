#pragma once

#include "reference/geometry/sliding_window.h"
#include "reference/ops/kernel.h"

namespace conformance {

struct ConvGeometry {
  SlidingWindow window;  // for ConvTranspose too, `input` is of X and `output` of Y
  int64_t groups = 1;
  int64_t maps = 0;  // output channels

  Shape output_shape() const;
};

// Both check the shapes of X and W against each other and the attributes.
ConvGeometry conv_geometry(const Call& call, const Shape& x, const Shape& w);
ConvGeometry conv_transpose_geometry(const Call& call, const Shape& x, const Shape& w);

}  // namespace conformance

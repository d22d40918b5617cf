#pragma once

#include "reference/geometry/sliding_window.h"
#include "reference/ops/kernel.h"

namespace conformance {

// The windows of an AveragePool, MaxPool or LpPool node, or of their global forms.
SlidingWindow pooling_geometry(const Call& call);

}  // namespace conformance

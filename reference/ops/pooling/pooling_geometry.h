#pragma once

#include "reference/exec/call.h"
#include "reference/geometry/sliding_window.h"

namespace conformance {

// The windows of an AveragePool, MaxPool or LpPool node, or of their global forms.
SlidingWindow pooling_geometry(const Call& call);

}  // namespace conformance

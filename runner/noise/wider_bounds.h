#pragma once

#include "reference/exec/call.h"
#include "runner/config/arithmetic.h"

namespace conformance {

// For RunOptions::around_kernel: the same values, with bounds that hold for a narrow arithmetic.
Outputs with_wider_bounds(const Call& call, Kernel kernel, const Arithmetic& arithmetic);

// What a transform may add to the error of each element of a convolution; 0 for any other node.
double transform_error(const Call& call, const Arithmetic& arithmetic);

}  // namespace conformance

#pragma once

#include "reference/exec/call.h"

namespace conformance {

// For RunOptions::around_kernel. Where a correct engine may give anything, this gives something
// far from the reference's value: an overflow where one may happen, another order where any is
// allowed. What then changes in the model's outputs cannot be called wrong. Throws Unsupported if
// such a value is not a float, and so cannot be followed.
Outputs with_worst_cases(const Call& call, Kernel kernel);

}  // namespace conformance

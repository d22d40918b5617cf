#pragma once

#include "reference/geometry/sliding_window.h"
#include "reference/ops/kernel.h"

namespace conformance {

// AveragePool with any rule for the divisor, so that a diagnosis can try a wrong one.
Outputs average_pool_dividing_by(const Call& call,
                                 int64_t (*divisor)(const Window&, bool count_include_pad));

Outputs average_pool(const Call& call);
Outputs max_pool(const Call& call);
Outputs lp_pool(const Call& call);
Outputs max_unpool(const Call& call);

}  // namespace conformance

#pragma once

#include <vector>

#include "runner/compare/judge.h"

namespace conformance {

// The narrower formats whose arithmetic gives `actual`, whatever the verdict. Errors as large as
// TF32's that no format explains put a flag on `comparison` instead.
std::vector<Diagnosis> diagnose_precision(const Judge& judge, const CaseOutputs& actual,
                                          Comparison& comparison);

// The narrower formats that explain outputs which are beyond a network's rounding noise. Unlike
// the above it needs no run that repeats them, which none does after a few layers.
std::vector<Diagnosis> diagnose_network_precision(Judge& judge, const CaseOutputs& actual,
                                                  const Comparison& comparison);

}  // namespace conformance

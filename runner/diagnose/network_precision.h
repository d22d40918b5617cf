#pragma once

#include <vector>

#include "runner/compare/judge.h"

namespace conformance {

// The narrower formats that explain outputs which are beyond a network's rounding noise. Unlike
// precision.h it needs no run that repeats them, which none does after a few layers.
std::vector<Diagnosis> diagnose_network_precision(Judge& judge, const CaseOutputs& actual,
                                                  const Comparison& comparison);

}  // namespace conformance

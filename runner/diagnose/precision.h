#pragma once

#include <vector>

#include "runner/compare/judge.h"

namespace conformance {

// The narrower formats whose arithmetic gives `actual`, whatever the verdict. Errors as large as
// TF32's that no format explains put a flag on `comparison` instead.
std::vector<Diagnosis> diagnose_precision(const Judge& judge, const CaseOutputs& actual,
                                          Comparison& comparison);

}  // namespace conformance

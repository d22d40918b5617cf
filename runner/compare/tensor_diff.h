#pragma once

#include "reports/results/report.h"
#include "runner/verdict/verdict.h"

namespace conformance {

// Compares in one pass, with no copy of either tensor, and adds to `tally`. Lists at most
// `max_elements` of the elements that do not pass: half the first ones, and the rest the worst.
OutputDiff diff_tensors(const Tensor& actual, const Standard& standard, int64_t max_elements,
                        Tally& tally);

}  // namespace conformance

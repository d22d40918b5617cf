#pragma once

// Wrong window arithmetic that engines have shipped, and that no change of an attribute gives.

#include <vector>

#include "runner/compare/judge.h"
#include "runner/diagnose/observation.h"

namespace conformance {

std::vector<Diagnosis> find_window_faults(const Judge& judge, const Observation& observation);

}  // namespace conformance

#pragma once

#include "suites/generated.h"

namespace conformance {

// Models at real sizes, with seeded inputs and weights. See docs/cases.md.
CaseList workload_cases(const SuiteSettings& settings);

}  // namespace conformance

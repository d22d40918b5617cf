#pragma once

#include "suites/generated.h"

namespace conformance::edges {

// The suite that docs/edges.md describes. A case depends on its name and the seed alone, and a
// larger budget only adds cases.
CaseList edge_cases(const SuiteSettings& settings);

std::string lower_case(std::string_view text);

}  // namespace conformance::edges

#pragma once

#include <vector>

#include "suites/catalog.h"

namespace conformance::edges {

// Every small geometry of one axis of a pooling or convolution window.
std::vector<CaseRef> sweep_cases(uint64_t seed);

}  // namespace conformance::edges

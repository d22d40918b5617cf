#pragma once

#include <cstdint>

#include "suites/case_list.h"

namespace conformance::edges {

// Every small geometry of one axis of a pooling or convolution window.
CaseList sweep_cases(uint64_t seed);

}  // namespace conformance::edges

#pragma once

#include <cstdint>
#include <vector>

#include "reference/ops/kernel.h"

namespace conformance {

// For each axis of the input of a Reduce operator, whether it is reduced.
std::vector<bool> reduced_axes(const Call& call, int64_t rank);

}  // namespace conformance

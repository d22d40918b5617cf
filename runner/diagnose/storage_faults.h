#pragma once

// Faults in how right values reach memory. They need no further run of the reference.

#include <optional>

#include "runner/diagnose/observation.h"

namespace conformance {

std::optional<Diagnosis> find_permuted_layout(const Observation& observation);

std::optional<Diagnosis> find_non_finite_block(const Observation& observation);

}  // namespace conformance

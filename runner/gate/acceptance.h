#pragma once

#include "runner/gate/gate.h"

namespace conformance {

// Lets through the blocking changes that the file of --accept lists, and warns of entries that
// match none. Throws UsageError or FileError.
void apply_acceptances(const fs::path& file, GateOutcome& outcome);

}  // namespace conformance

#pragma once

#include <vector>

#include "runner/compare/comparison.h"
#include "support/files.h"

namespace conformance {

// Saves the tensors behind a mismatch into the result's artifacts `folder`, with the verdict on
// each element. `compared` has an entry for each of the result's outputs. See reports/snapshot.h.
void write_snapshot(const Result& result, const std::vector<ComparedOutput>& compared,
                    const fs::path& folder);

}  // namespace conformance

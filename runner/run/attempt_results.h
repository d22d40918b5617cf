#pragma once

#include <vector>

#include "runner/compare/judge.h"
#include "runner/supervise/worker.h"

namespace conformance {

// Turns what a worker did into results, one for each variant, each starting as a copy of `base`.
// The tensors of a mismatch are saved into `artifacts`, if that is given.
std::vector<Result> results_of(const Attempt& attempt, const Result& base, Judge& judge,
                               size_t data_set_count, const Tolerances& tolerances,
                               const fs::path& artifacts = {});

// Takes over the status, message, flags and diffs.
void apply(Comparison comparison, Result& result);

}  // namespace conformance

#pragma once

#include "runner/locate/subject.h"

namespace conformance {

inline constexpr int64_t kDefaultMostRuns = 2000;

// `most_runs` limits how often the backend is tried.
int reduce_command(const SubjectArguments& arguments, int64_t most_runs);

}  // namespace conformance

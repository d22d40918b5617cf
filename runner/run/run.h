#pragma once

#include "reports/results/digest.h"
#include "runner/run/arguments.h"

namespace conformance {

// Without them, a run's memory does not grow with its number of cases.
enum class KeepResults { No, Yes };

struct FinishedRun {
  Report report;
  Digest digest;
};

// Runs a config and writes OUT/report.json. After an interrupt the report is incomplete.
// Throws UsageError or FileError if nothing could be run or written.
FinishedRun run_config(const RunArguments& arguments, KeepResults keep);

}  // namespace conformance

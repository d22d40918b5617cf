#pragma once

#include "reports/report.h"
#include "runner/run/arguments.h"

namespace conformance {

// Runs a config and writes OUT/report.json. After an interrupt the report is incomplete.
// Throws UsageError or FileError if nothing could be run or written.
Report run_config(const RunArguments& arguments);

}  // namespace conformance

#pragma once

#include "runner/config/config.h"
#include "runner/run/arguments.h"
#include "runner/supervise/worker.h"

namespace conformance {

// The config with the command line applied, and every default filled in. Throws UsageError.
Config effective_config(const RunArguments& arguments);

WorkerSettings worker_settings(const Config& config, bool compile_only);

// Those of the arguments that can change a verdict, as they would be typed.
Strings verdict_options(const RunArguments& arguments);

}  // namespace conformance

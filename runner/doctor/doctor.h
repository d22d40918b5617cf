#pragma once

#include "runner/run/arguments.h"

namespace conformance {

// Prints what a run with these arguments would load, or what it lacks, and runs no case. Returns
// the exit code: 2 if such a run could not start. Without a config it describes the machine alone.
int doctor_command(const RunArguments& arguments);

}  // namespace conformance

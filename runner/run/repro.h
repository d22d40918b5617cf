#pragma once

#include <string>

#include "reports/results/report.h"

namespace conformance {

// A shell command that runs one result's case again, from any folder.
std::string repro_command(const Result& result, const Report& report);

}  // namespace conformance

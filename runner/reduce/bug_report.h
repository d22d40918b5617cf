#pragma once

#include <string>

#include "reports/results/report.h"
#include "suites/loader.h"

namespace conformance {

// Markdown for the backend's maintainers. The case stores its expected outputs, and lies in a
// folder named `folder`; `repro` is the command that runs it.
std::string bug_report(const Case& test_case, const Result& result, const BackendInfo& backend,
                       const std::string& folder, const std::string& repro);

}  // namespace conformance

#pragma once

#include <string>

#include "reports/results/digest.h"

namespace conformance {

// A summary short enough for a pull request, whatever the size of the run. `problem`, if any,
// says why the run proves nothing.
std::string report_to_markdown(const Report& report, const Digest& digest,
                               const std::string& problem);

// Empty if there are none.
std::string markdown_warnings(const Strings& warnings);

// Appends to the file that GITHUB_STEP_SUMMARY names, if it is set. A failure is only a warning,
// since it must not change a verdict.
void append_step_summary(const std::string& markdown);

}  // namespace conformance

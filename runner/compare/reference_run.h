#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/exec/registry.h"
#include "reports/report.h"
#include "runner/compare/output_windows.h"
#include "runner/compare/pooling_windows.h"
#include "runner/compare/work.h"
#include "suites/loader.h"

namespace conformance {

// The reference's work on every data set of a case.
struct ReferenceRun {
  std::optional<Status> failure;  // without one, there is a result for each data set
  std::string message;
  bool has_bounds = false;
  std::vector<RunResult> results;
  std::vector<PoolingWindows> windows;
  std::vector<WindowsByOutput> output_windows;
  Work work;

  std::vector<const Ambiguity*> ambiguities() const;
  bool has_random_output() const;
};

// `options.should_stop` ends the run with Cancelled; passing `timeout_seconds` is a failure.
ReferenceRun run_case_on_reference(const Case& test_case, const Registry& registry,
                                   RunOptions options, double timeout_seconds);

}  // namespace conformance

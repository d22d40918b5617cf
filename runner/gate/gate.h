#pragma once

#include <string>
#include <vector>

#include "reports/results/report.h"
#include "runner/gate/environment_diff.h"
#include "runner/gate/transition.h"

namespace conformance {

struct GateOptions {
  bool is_strict = false;  // changed failures, grown errors and new failures block too
  bool allows_missing_variants = false;
  bool allows_other_tolerance = false;
};

// Points into the two reports. One side is null for a result that only the other report has.
struct Change {
  ChangeKind kind = ChangeKind::None;
  const Result* before = nullptr;
  const Result* after = nullptr;
  bool blocks = false;
  std::string note;

  const Result& latest() const { return after != nullptr ? *after : *before; }
};

struct RegressionGroup {
  std::string backend;
  std::string operators;  // "Pad+AveragePool"
  std::string cause;
  std::vector<const Result*> results;
};

struct GateOutcome {
  std::vector<Change> changes;  // one for every result, changed or not, sorted
  Strings missing_backends;
  std::vector<Difference> environment_changes;
  Strings warnings;

  bool passes() const;
  std::vector<Change> of_kind(ChangeKind kind) const;
  std::vector<RegressionGroup> regression_groups() const;  // the largest first
};

// Throws UsageError if the reports cannot show that nothing broke. They must outlive the outcome.
GateOutcome compare_reports(const Report& baseline, const Report& candidate,
                            const GateOptions& options);

}  // namespace conformance

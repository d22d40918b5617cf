#pragma once

#include <string>
#include <vector>

#include "reports/results/report.h"
#include "runner/gate/environment_diff.h"
#include "runner/gate/output_change.h"
#include "runner/gate/transition.h"

namespace conformance {

struct GateOptions {
  bool is_strict = false;  // changed failures, grown errors and new failures block too
  bool allows_missing_variants = false;
  bool allows_other_tolerance = false;
  fs::path accepted;  // the file of --accept
};

// Points into the two reports. One side is null for a result that only the other report has.
struct Change {
  ChangeKind kind = ChangeKind::None;
  const Result* before = nullptr;
  const Result* after = nullptr;
  bool blocks = false;
  std::string note;
  std::optional<OutputChange> outputs;  // if both sides saved theirs

  const Result& latest() const { return after != nullptr ? *after : *before; }
  // Of the changed outputs or the mismatch.
  Extent extent() const;
  Extent lasting_extent() const;
  bool has_changed_case() const;
  bool is_unjudged() const;  // on both sides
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

// These lists cut across the kinds. Each change has a note on why it is in the list.
std::vector<Change> changed_outputs(const GateOutcome& outcome);
std::vector<Change> changed_cases(const GateOutcome& outcome);
std::vector<Change> unjudged(const GateOutcome& outcome);

// Throws UsageError if the reports cannot show that nothing broke. They must outlive the outcome.
GateOutcome compare_reports(const Report& baseline, const Report& candidate,
                            const GateOptions& options);

}  // namespace conformance

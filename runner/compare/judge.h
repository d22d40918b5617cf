#pragma once

#include <map>
#include <string>

#include "runner/compare/comparison.h"

namespace conformance {

struct JudgeSettings {
  RunOptions reference_options;
  double timeout_seconds = 30;
  int64_t max_elements = 32;
};

// Gathers the evidence on one case. Runs the reference once, and again only when a verdict needs
// it.
class Judge {
 public:
  Judge(const Case& test_case, std::string case_name, JudgeSettings settings);

  const ReferenceRun& reference() const { return reference_; }

  // What holds of the case, whoever runs it.
  Strings case_flags() const;

  Comparison judge(const CaseOutputs& actual, const Tolerances& tolerances,
                   Arithmetic arithmetic = {});
  // The reference against the stored outputs. It must not have failed.
  Comparison judge_reference(const Tolerances& tolerances);

  // For diagnoses, which run the case in other ways.
  const Case& test_case() const { return case_; }
  const RunOptions& reference_options() const { return settings_.reference_options; }
  const ReferenceRun& bounded_reference();
  // Holds outputs to the reference and the noise of an arithmetic, whatever is stored.
  Comparison judge_by_noise(const CaseOutputs& actual, const Arithmetic& arithmetic);

 private:
  ReferenceRun run(bool bounds, const Arithmetic& arithmetic = {},
                   std::vector<std::string_view> readings = {}) const;
  const ReferenceRun& bounded_run_in(const Arithmetic& arithmetic);
  CompareSettings settings_for(const Tolerances& tolerances) const;
  Comparison compare(const CaseOutputs& actual, const Tolerances& tolerances,
                     const Arithmetic& arithmetic);
  Status status_against(const CaseOutputs& actual, const ReferenceRun& run,
                        const Tolerances& tolerances = {}) const;
  void consider_other_readings(const CaseOutputs& actual, const ReferenceRun& own,
                               Evidence& evidence) const;

  const Case& case_;
  std::string case_name_;
  Strings operators_;  // in every spelling, for the overrides of the tolerance
  JudgeSettings settings_;
  ReferenceRun reference_;  // with bounds, once a run with them has succeeded
  std::map<Arithmetic, ReferenceRun> other_runs_;  // those in a narrow arithmetic, and failed ones
};

}  // namespace conformance

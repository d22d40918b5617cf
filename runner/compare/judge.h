#pragma once

#include <map>
#include <optional>
#include <string>

#include "runner/compare/comparison.h"
#include "runner/compare/numerical_notes.h"

namespace conformance {

struct JudgeSettings {
  RunOptions reference_options;
  double timeout_seconds = 30;
  int64_t max_elements = 32;
};

// Gives the verdicts on one case. Runs the reference once, and again only when a verdict needs it.
class Judge {
 public:
  Judge(const Case& test_case, std::string case_name, JudgeSettings settings);

  const ReferenceRun& reference() const { return reference_; }
  const Strings& operators() const { return operators_; }
  // What holds of the case, whoever runs it.
  Strings case_flags() const;

  Comparison judge(const CaseOutputs& actual, const Tolerances& tolerances);
  // The same, but outputs that fail are given the wider bound that the engine's notes justify.
  Comparison judge(const CaseOutputs& actual, const Tolerances& tolerances,
                   const NumericalNotes& notes);
  // The reference against the stored outputs. It must not have failed.
  Comparison judge_reference(const Tolerances& tolerances);

  // For diagnoses, which run the case in other ways.
  const Case& test_case() const { return case_; }
  const RunOptions& reference_options() const { return settings_.reference_options; }
  const ReferenceRun& bounded_reference();

 private:
  ReferenceRun run(const Registry& registry, std::vector<std::string_view> readings = {}) const;
  void add_bounds();
  Comparison compare(const CaseOutputs& actual, const Tolerances& tolerances);
  Status status_against(const CaseOutputs& actual, const ReferenceRun& run,
                        const Tolerances& tolerances = {}) const;
  void consider_other_readings(const CaseOutputs& actual, Comparison& comparison) const;

  const Case& case_;
  std::string case_name_;
  Strings operators_;
  JudgeSettings settings_;
  ReferenceRun reference_;
  bool has_tried_bounds_ = false;
  std::map<NumericalNotes, ReferenceRun> widened_;
};

}  // namespace conformance

#pragma once

#include <string>
#include <vector>

#include "runner/compare/judge.h"
#include "runner/locate/subject.h"
#include "runner/supervise/worker.h"

namespace conformance {

// Runs cases that exist only in memory on one backend, and judges them as `run` does.
class Probe {
 public:
  // Starts the config's only backend. Throws UsageError. The config must outlive this.
  // The subject lends its name to every case, so that overrides of the tolerance apply.
  Probe(const Config& config, const Subject& subject);

  // One result for each variant, the worst first. Throws Cancelled on an interrupt.
  std::vector<Result> run(const Case& test_case) { return run(test_case, tolerances_); }
  std::vector<Result> run(const Case& test_case, const Tolerances& tolerances);

  struct Outcome {
    Case test_case;
    Result result;
  };
  // Leaves the case one data set: the first of those with the worst result.
  Outcome worst_data_set(const Case& test_case);

  bool has_default_tolerance() const { return describe(tolerances_) == describe(Tolerances{}); }
  const RunOptions& reference_options() const { return settings_.reference_options; }
  const BackendInfo& backend() const { return info_; }
  int64_t run_count() const { return run_count_; }

 private:
  const BackendConfig& backend_;
  Tolerances tolerances_;
  JudgeSettings settings_;
  Result base_;
  BackendInfo info_;
  TemporaryFolder artifacts_;
  Worker worker_;
  int64_t run_count_ = 0;
};

}  // namespace conformance

#pragma once

#include <string>
#include <vector>

#include "runner/evaluate/evaluate.h"
#include "runner/locate/subject.h"

namespace conformance {

// Runs cases that exist only in memory on one backend, and judges them as `run` does.
class Probe {
 public:
  // Starts the config's only backend. Throws UsageError. The config must outlive this.
  // The subject lends its name to every case, so that overrides of the tolerance apply.
  Probe(const Config& config, const Subject& subject);

  // One result for each variant, the worst first. Throws Cancelled on an interrupt.
  std::vector<Result> run(const Case& test_case) { return run(test_case, backend_.tolerances); }
  std::vector<Result> run(const Case& test_case, const Tolerances& tolerances);

  struct Outcome {
    Case test_case;
    Result result;
  };
  // Leaves the case one data set: the first of those with the worst result.
  Outcome worst_data_set(const Case& test_case);

  bool has_default_tolerance() const {
    return describe(backend_.tolerances) == describe(Tolerances{});
  }
  RunOptions reference_options() const { return judge_settings(config_).reference_options; }
  const BackendInfo& backend() const { return info_; }
  int64_t run_count() const { return backend_.run_count; }

 private:
  const Config& config_;
  std::string suite_;
  std::string case_name_;
  TemporaryFolder artifacts_;
  RunningBackend backend_;
  BackendInfo info_;
};

}  // namespace conformance

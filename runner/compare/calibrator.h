#pragma once

// Runs the reference with noise, no more often than the verdicts need.

#include <string>
#include <vector>

#include "runner/compare/reference_run.h"
#include "runner/noise/noisy_runs.h"
#include "runner/verdict/verdict.h"

namespace conformance {

// An output with elements that the worst-case bound cannot decide.
struct OpenOutput {
  std::string name;
  const Tensor& actual;
  Standard& standard;
  Explanation undecided;  // why some still are
};

// For one data set. What it gives depends on nothing but the case and the outputs.
class Calibrator {
 public:
  // Both must outlive this.
  Calibrator(const Case& test_case, size_t data_set, const ReferenceRun& reference);

  // Gives each standard a calibration, unless the reference gives up.
  void calibrate(std::vector<OpenOutput>& outputs, bool may_sum_in_16_bits) const;

  // Whether rounding near a tie can give this output of the model another shape.
  bool ties_change_shape_of(size_t output) const;

 private:
  class Trial;

  NoisyRuns runs_in(const Arithmetic& arithmetic) const;
  bool is_small() const;
  bool is_one_node() const;
  bool is_settled_by_its_bound(const OpenOutput& output) const;
  void try_narrow_sums(std::vector<OpenOutput*> outputs) const;

  const Case& case_;
  size_t data_set_;
  const ReferenceRun& reference_;
};

}  // namespace conformance

#pragma once

// The calibrated verdict on one output, from runs that imitate correct engines.

#include <optional>
#include <vector>

#include "runner/verdict/deviations.h"
#include "runner/verdict/element.h"

namespace conformance {

// Integers and the like have no noise but that of ties.
bool has_rounding_noise(DType dtype);

// Whether further runs could hardly turn a mismatch into anything else.
bool is_far_beyond_noise(const Calibration& calibration);
bool is_grossly_beyond_noise(const Calibration& calibration);

// The first says whether the second is worth its runs.
bool may_be_narrow_sums(const Calibration& by_usual_noise, bool is_one_node);
bool is_explained_by_narrow_sums(const Calibration& by_their_noise, bool is_one_node);

class NoiseJudge {
 public:
  // The standard must have a reference. Both must outlive this.
  NoiseJudge(const Tensor& actual, const Standard& standard);

  void add_rounded_run(const Tensor& run) { rounding_.add(run); }
  // Call it after the last rounded run.
  void add_tie_run(const Tensor& run);
  // Elements that this run moves cannot be called wrong. Without a run, none can.
  void add_worst_case(const std::optional<Tensor>& run);

  int rounded_run_count() const { return rounding_.run_count(); }
  int tie_run_count() const { return ties_ ? ties_->run_count() : 0; }

  // `share` of the limit on the ratio is allowed.
  Calibration by_rounding(double share = 1) const;
  // For an output that by_rounding() does not pass, once there is a tie run.
  // What the runs explain as usual gets the verdict `if_usual`.
  Calibration by_ties(Verdict if_usual = Verdict::Pass) const;

 private:
  double error_at(int64_t offset) const;
  double rms_of_values() const;
  bool is_excused(int64_t offset, double allowed) const;
  Calibration with_limits() const;
  void settle(Calibration& calibration, Verdict of_open_elements) const;

  const Tensor& actual_;
  const Standard& standard_;
  const Tensor& reference_;
  bool is_smooth_;
  std::vector<Verdict> by_bound_;
  Deviations rounding_;
  std::optional<Deviations> ties_;
  std::optional<Calibration> limits_;  // of rounding, while tie runs are added
  std::optional<Tensor> worst_case_;
  bool is_all_excused_ = false;
};

}  // namespace conformance

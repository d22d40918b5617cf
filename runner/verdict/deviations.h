#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "reference/core/tensor.h"

namespace conformance {

// How far several runs land from the reference, in one output.
class Deviations {
 public:
  explicit Deviations(Tensor reference);

  // Ignores a run of another shape. Counts as moved the elements that go beyond `threshold`.
  void add(const Tensor& run, const std::function<double(int64_t)>& threshold = {});

  int run_count() const { return run_count_; }
  // Over all elements: of all runs together, and of the run that is furthest off.
  double rms() const;
  double largest_rms() const { return largest_rms_; }
  double largest() const { return largest_; }
  int64_t most_moved() const { return most_moved_; }

  // The root of the sum of an element's squared deviations.
  double norm_at(int64_t offset) const { return norms_[offset]; }
  // Whether a run has NaN or an infinity where the reference has not, or the other way round.
  bool is_unstable_at(int64_t offset) const { return is_unstable_[offset]; }

  // The standard deviation of each element. A few runs say little of one element, so each gets at
  // least that of all the elements of its order of magnitude.
  std::vector<double> noise_by_element() const;

 private:
  Tensor reference_;
  std::vector<double> norms_;
  std::vector<bool> is_unstable_;
  int run_count_ = 0;
  long double mean_squares_ = 0;  // summed over the runs
  double largest_rms_ = 0;
  double largest_ = 0;
  int64_t most_moved_ = 0;
};

// As ElementError::absolute, but 1 between strings.
double deviation_between(const Tensor& a, const Tensor& b, int64_t offset);

}  // namespace conformance

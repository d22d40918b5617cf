#pragma once

#include <cmath>

#include "reports/results/report.h"

namespace conformance {

// The size of an output's error against that of its values. Long double holds the square of any
// double.
class ErrorSize {
 public:
  void add(double actual, double expected) {
    if (!std::isfinite(actual) || !std::isfinite(expected)) {
      is_finite_ =
          is_finite_ && (actual == expected || (std::isnan(actual) && std::isnan(expected)));
      return;
    }
    const long double got = actual;
    const long double wanted = expected;
    error_ += (got - wanted) * (got - wanted);
    actual_ += got * got;
    expected_ += wanted * wanted;
  }

  double relative_rms() const {
    if (!is_finite_) return INFINITY;
    return error_ == 0 ? 0 : static_cast<double>(std::sqrt(error_ / expected_));
  }

  void report(OutputDiff& diff) const {
    diff.relative_rms_error = relative_rms();
    diff.snr_db = -20 * std::log10(relative_rms());
    if (!is_finite_ || actual_ == 0 || expected_ == 0) return;
    const long double cosine = (actual_ + expected_ - error_) / 2 / std::sqrt(actual_ * expected_);
    diff.cosine = std::fmax(-1, std::fmin(static_cast<double>(cosine), 1));
  }

 private:
  long double error_ = 0;
  long double actual_ = 0;
  long double expected_ = 0;
  bool is_finite_ = true;
};

}  // namespace conformance

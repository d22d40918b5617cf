#pragma once

// Every limit that a default verdict depends on. docs/verdicts.md and docs/networks.md show how
// they work together, and what was measured with them.

#include <cmath>

#include "reference/core/dtype.h"

namespace conformance {

struct Policy {
  // An error inside the worst-case bound passes at once if it is this small: 1e-5 in float32,
  // which nearly every sum of a correct engine meets. A larger one is held to the noise.
  double trusted_roundoffs = 168;
  // An error this small is no fault whatever the noise, even if it is the same in every element:
  // a math library may be off by 16 ULP, always to one side.
  double negligible_roundoffs = 32;
  // In place of both for 16 bits and less, where a roundoff is already up to 0.4%.
  double narrow_roundoffs = 4;

  // An absolute tolerance of this share of an output's largest value would nearly admit zeros.
  double most_slack = 0.5;

  // How many times the noise an error may be. Correct engines are at 0.1 to 1.5, and the mildest
  // faults of interest above 10.
  double noise_ratio = 4;
  // Errors above this share of the values come from ties and 16-bit types. That noise is the same
  // for all engines, and four times as much would admit real faults.
  double coarse_error = 0.01;
  double coarse_noise_ratio = 2;
  // An error, or a noise, above this share of the values leaves too little to call right.
  double gross_error = 0.25;
  // ONNX's tolerance. Agreement this close is no accident, however large the noise might be.
  double close_agreement = 1e-3;

  // A pass may rest on fewer runs if its ratio is this share of the limit. One run then rarely
  // overstates the noise by enough to matter.
  double early_pass_share = 0.5;
  // So may a mismatch, after this many runs, if it is this far beyond the noise. Four runs of one
  // element understate the noise by enough for that less than once in a million times.
  int early_mismatch_runs = 4;
  double early_mismatch_ratio = 50;
  // A gross error needs less, as it could never pass.
  double early_gross_ratio = 5;
  // Any other mismatch takes all runs. A tie that every third run tips is then missed by one
  // verdict in 650, and in a small graph, which gets more runs, by one in 400,000.
  int runs = 16;
  int runs_of_small_graph = 32;

  // The noise of sums in 16 bits is that of a plain loop, which no engine exceeds by much. And
  // it is spread evenly, so that neither a wrong scale nor one element makes up half of it.
  double narrow_sums_ratio = 1.5;
  double narrow_sums_share = 0.5;
  // With fewer, both of these vary too much by chance.
  int64_t many_elements = 64;

  // Which elements a tipped tie moves is chance, so an element may move this many times as far as
  // any did in the runs,
  double tie_reach = 3;
  // and this many times as many may move.
  double tie_count = 4;
  // Of integers fewer may: their count is all there is to go by, and the runs overstate it.
  double integer_tie_count = 2;

  double trusted_relative_error(DType dtype) const { return in_type(trusted_roundoffs, dtype); }
  double negligible_relative_error(DType dtype) const {
    return in_type(negligible_roundoffs, dtype);
  }

  double in_type(double roundoffs, DType dtype) const {
    const FloatFormat* format = info(dtype).format;
    const double roundoff = std::ldexp(0.5, format != nullptr ? -format->mantissa_bits : -52);
    return roundoff * (info(dtype).bits > 16 ? roundoffs : narrow_roundoffs);
  }

  double noise_ratio_for(double relative_error) const {
    return relative_error > coarse_error ? coarse_noise_ratio : noise_ratio;
  }

  // In standard deviations of its own noise. The largest of n normal errors is near sqrt(2 ln n).
  double element_ratio(int64_t element_count) const {
    return noise_ratio * std::sqrt(2 * std::log(static_cast<double>(element_count) + 8));
  }
};

inline constexpr Policy kPolicy;

}  // namespace conformance

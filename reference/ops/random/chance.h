#pragma once

// Drawing numbers, and telling when a backend's numbers cannot have come from a fair draw.

#include <functional>

#include "reference/ops/kernel.h"

namespace conformance {

// The same numbers on every run and machine, for a node's seed or else its output's name.
class Generator {
 public:
  explicit Generator(const Call& call);

  // In [0, 1).
  double uniform();
  double normal();

 private:
  uint64_t state_;
};

// Counts how often something happened in independent trials, against how often it should.
struct Tally {
  int64_t trials = 0;
  int64_t hits = 0;
  double expected_hits = 0;

  void add(bool is_hit, double probability);
  // A fair engine, which draws in `precision`, trips any of `tallies` such tests with a
  // probability below 1e-9.
  bool is_implausible(Precision precision, int64_t tallies = 1) const;
};

// "0 of 100 times, where about 50 are expected"
std::string describe(const Tally& tally);

// Says in words how far `values` lie from the distribution `cdf`, if a fair engine gets that far
// with a probability below 1e-9; else "". `slack` is the rounding of a value.
std::string distribution_violation(const Tensor& values, double slack,
                                   const std::function<double(double)>& cdf);

}  // namespace conformance

#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

// Rounds to a floating type by the tables of Cast, under the node's `saturate` and `round_mode`.
class FloatConversion {
 public:
  FloatConversion(const Call& call, DType to);

  // The result is a value of the type.
  Real operator()(Real x) const;

 private:
  enum class RoundMode { Up, Down, Nearest };

  double convert(double x) const;
  double to_power_of_two(double x) const;

  DType to_;
  bool saturates_;
  bool saturates_infinity_;
  RoundMode round_mode_ = RoundMode::Up;
};

}  // namespace conformance

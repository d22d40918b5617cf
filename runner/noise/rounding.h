#pragma once

// One node as a correct engine might compute it. docs/networks.md describes the model.

#include <cstdint>

#include "reference/exec/call.h"
#include "runner/config/arithmetic.h"

namespace conformance {

struct RoundingDraw {
  Arithmetic arithmetic;
  uint64_t seed = 0;
  bool truncates = false;  // to TF32, as some hardware does in place of rounding
  // As an engine may whose vector loops round otherwise than their scalar tails.
  bool parts_equal_values = false;
};

struct RoundedOutputs {
  Outputs outputs;
  bool has_tie = false;  // an integer could have been another
};

// The node on `inputs`, with seeded errors of the size that rounding gives it.
RoundedOutputs with_rounding_noise(const Call& call, Kernel kernel, Values inputs,
                                   const RoundingDraw& draw);

}  // namespace conformance

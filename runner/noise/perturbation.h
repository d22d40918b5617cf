#pragma once

// Seeded stand-ins for rounding errors.

#include <cstdint>

#include "reference/exec/call.h"
#include "runner/config/arithmetic.h"

namespace conformance {

uint64_t mixed(uint64_t seed, uint64_t value);

// Each element moves by an even draw from [-a, a], where a is the sum of the three parts.
struct Perturbation {
  double relative = 0;  // of its magnitude
  double absolute = 0;
  double of_bound = 0;
  const NarrowFormat* storage = nullptr;  // to round to, if it stands in for the tensor's type
  bool truncates = false;
  bool parts_equal_values = false;
};

// The draw follows from the seed and the element's value. As in real rounding, equal values
// therefore get equal errors, which keep ties and do not average out; unless `how` parts them.
Tensor perturbed(const Call& call, const Tensor& floats, const Perturbation& how, uint64_t seed);

// Moves about half of the integers that have a bound by that bound.
Tensor with_ties_tipped(const Tensor& integers, uint64_t seed);

// x + (factor - 1) * (x - centre), where the addend is at most `most` times the element's
// magnitude or the tensor's RMS.
Tensor magnified(const Tensor& x, const Tensor& centre, double factor, double most);

}  // namespace conformance

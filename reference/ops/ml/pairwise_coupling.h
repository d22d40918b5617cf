#pragma once

#include "reference/ops/ml/scores.h"

namespace conformance {

// Class probabilities from those with which the first class of each pair (0, 1), (0, 2), ...,
// (1, 2), ... beats the second: method 2 of Wu, Lin and Weng (2004). Engines stop its iteration
// early, where LIBSVM does. So does this, with a bound that admits going on to the end.
Row couple_pairs(const Row& pairwise, int64_t classes);

}  // namespace conformance

#pragma once

#include <cstdint>

#include "reference/ops/kernel.h"
#include "reference/ops/math/accumulators.h"

namespace conformance {

enum class Extreme { Largest, Smallest };

// The position of the first (or last) extreme element of a lane that is not empty. NaN beats
// every number, unless `nan_is_skipped` is read the other way.
int64_t position_of(const Call& call, const Lane& lane, Extreme extreme,
                    const Ambiguity& nan_is_skipped, bool takes_last = false);

// The element at `position`, with a bound that covers whichever may take its rank.
Number ranked_value(const Lane& lane, int64_t position);

// The bound of `position` as an index: 0 if no other element may take its rank.
double ranked_index_error(const Lane& lane, int64_t position);

}  // namespace conformance

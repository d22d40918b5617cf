#pragma once

#include "runner/verdict/element.h"

namespace conformance {

// Whether `actual` is so far from a stored output that no doubt about rounding excuses it. The
// reference must confirm the stored output, which might else be one engine's rounding error.
bool misses_stored_output_grossly(const Tensor& actual, const Standard& standard);

}  // namespace conformance

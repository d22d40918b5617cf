#pragma once

#include "reference/geometry/sliding_window.h"
#include "reference/ops/kernel.h"

namespace conformance {

enum class AutoPad { NotSet, Valid, SameUpper, SameLower };

AutoPad auto_pad_of(const Call& call);

// Reads and checks `strides`, `dilations` and `pads` for a kernel over an [N, C, spatial...]
// input. The output lengths, and the pads of SAME, are left to the caller.
SlidingWindow read_window_attributes(const Call& call, const Shape& input, const Shape& kernel);

// The padding that SAME needs for ceil(input / stride) windows. Negative when the stride steps
// over the end of the input.
int64_t same_total_pad(const WindowAxis& axis);

// An odd cell goes to the end for SAME_UPPER, and to the beginning for SAME_LOWER.
void split_pad(WindowAxis& axis, int64_t total, AutoPad mode);

// How many windows fit the padded input; with `ceil`, one that fits only in part counts too.
int64_t window_count(const WindowAxis& axis, bool ceil = false);

}  // namespace conformance

#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs affine_grid(const Call& call);
Outputs grid_sample(const Call& call);
Outputs image_decoder(const Call& call);
Outputs max_roi_pool(const Call& call);
Outputs non_max_suppression(const Call& call);
// Upsample too.
Outputs resize(const Call& call);
Outputs roi_align(const Call& call);

}  // namespace conformance

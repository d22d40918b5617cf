#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs batch_normalization(const Call& call);
Outputs group_normalization(const Call& call);
Outputs instance_normalization(const Call& call);
Outputs layer_normalization(const Call& call);
Outputs local_response_normalization(const Call& call);
Outputs lp_normalization(const Call& call);
Outputs mean_variance_normalization(const Call& call);
Outputs rms_normalization(const Call& call);

}  // namespace conformance

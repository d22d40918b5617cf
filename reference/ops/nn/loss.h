#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs negative_log_likelihood_loss(const Call& call);
Outputs softmax_cross_entropy_loss(const Call& call);

}  // namespace conformance

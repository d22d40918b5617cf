#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs bernoulli(const Call& call);
Outputs dropout(const Call& call);
Outputs multinomial(const Call& call);
// These serve the Like forms too.
Outputs random_normal(const Call& call);
Outputs random_uniform(const Call& call);

}  // namespace conformance

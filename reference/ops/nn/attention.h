#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs attention(const Call& call);
Outputs flex_attention(const Call& call);
Outputs linear_attention(const Call& call);
Outputs rotary_embedding(const Call& call);

}  // namespace conformance

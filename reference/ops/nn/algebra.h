#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs determinant(const Call& call);
Outputs einsum(const Call& call);

}  // namespace conformance

#pragma once

#include "reference/exec/call.h"

namespace conformance {

Outputs determinant(const Call& call);
Outputs einsum(const Call& call);

}  // namespace conformance

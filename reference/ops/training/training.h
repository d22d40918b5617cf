#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs adagrad(const Call& call);
Outputs adam(const Call& call);
Outputs momentum(const Call& call);

// A `y` of several elements is taken as their sum. derivatives.cpp lists the operators covered.
Outputs gradient(const Call& call);

}  // namespace conformance

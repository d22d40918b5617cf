#pragma once

// Conv, ConvTranspose and MatMul on floats, as the spec defines them. Networks need the blocked
// kernels of conv.h and matmul.h, which definitions_test.cpp holds to these.

#include "reference/ops/kernel.h"

namespace conformance::definitions {

Outputs conv(const Call& call);
Outputs conv_transpose(const Call& call);
Outputs matmul(const Call& call);

}  // namespace conformance::definitions

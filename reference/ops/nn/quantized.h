#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs conv_integer(const Call& call);
Outputs matmul_integer(const Call& call);
Outputs qlinear_conv(const Call& call);
Outputs qlinear_matmul(const Call& call);

}  // namespace conformance

#pragma once

#include "reference/exec/call.h"

namespace conformance {

Outputs conv_integer(const Call& call);
Outputs matmul_integer(const Call& call);
Outputs qlinear_conv(const Call& call);
Outputs qlinear_matmul(const Call& call);

}  // namespace conformance

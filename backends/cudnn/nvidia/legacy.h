#pragma once

#include "backends/cudnn/execution/kernel.h"
#include "backends/cudnn/nvidia/api.h"

namespace conformance::cudnn {

// For the steps that are single calls of cuDNN's legacy API: all but Convolution, Resample and
// Gemm. The descriptors are made now, which needs no GPU.
Kernel legacy_kernel(const Api& api, const Step& step);

}  // namespace conformance::cudnn

#pragma once

#include "backends/kernels/run/target.h"
#include "backends/protocol/worker.h"

namespace conformance::opencl {

std::unique_ptr<kernels::Target> make_target(const protocol::Options& options);

}  // namespace conformance::opencl

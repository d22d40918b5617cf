#pragma once

#include "backends/kernels/run/target.h"
#include "backends/protocol/worker.h"

namespace conformance::cuda {

// With `compile_only` no GPU is opened, and nothing can be allocated or launched.
std::unique_ptr<kernels::Target> make_target(const protocol::Options& options, bool compile_only);

}  // namespace conformance::cuda

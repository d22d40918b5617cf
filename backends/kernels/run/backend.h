#pragma once

#include "backends/kernels/run/target.h"
#include "backends/protocol/worker.h"

namespace conformance::kernels {

// The backend that runs generated kernels, and the files under the option "kernels", on a target.
// Throws if the target's compiler does not work, as under a wrong flag.
std::unique_ptr<protocol::Backend> make_backend(std::unique_ptr<Target> target,
                                                const protocol::Options& options);

}  // namespace conformance::kernels

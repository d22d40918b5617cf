#pragma once

#include "backends/onnxruntime/library.h"
#include "backends/protocol/worker.h"

namespace conformance::onnxruntime {

// From the config's keys. Throws if this build of ONNX Runtime lacks the execution provider.
Owned<OrtSessionOptions> make_session_options(const Library& ort, const protocol::Options& options);

}  // namespace conformance::onnxruntime

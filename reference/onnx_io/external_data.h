#pragma once

#include "reference/onnx_io/protos.h"

namespace conformance {

// Reads a tensor's external data, which must lie inside `folder`, into the proto. Returns whether
// there was any. If `model` is a link into the blobs of a Hugging Face cache, the data may be one
// too.
bool inline_external_data(onnx::TensorProto& proto, const fs::path& folder,
                          const fs::path& model = {});

}  // namespace conformance

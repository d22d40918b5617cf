#pragma once

// The `onnx_ops` configs of iree-test-suites. See docs/compilers.md.

#include "runner/config/config.h"

namespace conformance {

bool is_iree_config(const fs::path& path);

// Adds the backend that the file at `config.path` describes.
void read_iree_config(Config& config);

}  // namespace conformance

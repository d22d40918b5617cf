#pragma once

// The `onnx_ops` configs of iree-test-suites. See docs/compilers.md.

#include "runner/config/config.h"

namespace conformance {

bool is_iree_config(std::string_view text);

// Adds the backend that the text of the file at `config.path` describes.
void read_iree_config(const std::string& text, Config& config);

}  // namespace conformance

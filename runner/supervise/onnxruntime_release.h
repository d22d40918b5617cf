#pragma once

#include <string>

#include "runner/config/config.h"

namespace conformance {

// The options for the worker of an onnxruntime backend: a "version" becomes the "library" of that
// release's wheel, which pip puts into the cache on first use. Throws FileError or Cancelled.
std::string options_with_release(const BackendConfig& backend);

}  // namespace conformance

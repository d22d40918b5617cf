#pragma once

#include "runner/config/config.h"
#include "support/process/process.h"

namespace conformance {

// The interpreter and script behind a backend of type `python` or `iree`. Throws FileError.
Command python_command(const BackendConfig& backend);

}  // namespace conformance

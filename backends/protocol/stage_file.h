#pragma once

// A file in which a worker may note its stage in place of sending it, since each message wakes the
// runner. See docs/protocol.md.

#include <cstdint>
#include <string>
#include <string_view>

#include "support/files.h"

namespace conformance::protocol {

inline constexpr const char* kStageFileVariable = "CONFORMANCE_STAGE_FILE";

// For the worker. False if there is no such file, so that a message must do.
bool note_stage(int64_t request_id, std::string_view stage);

// For the runner. Empty if none was noted for that request.
std::string noted_stage(const fs::path& file, int64_t request_id);

}  // namespace conformance::protocol

#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "reference/ops/image/codecs.h"

namespace conformance {

// What the callbacks of a library that reads and seeks work on.
struct MemoryFile {
  FileBytes bytes;
  uint64_t position = 0;  // may lie past the end

  static MemoryFile& of(void* handle) { return *static_cast<MemoryFile*>(handle); }

  // Returns how many bytes there were.
  uint64_t read(void* buffer, uint64_t count) {
    if (position >= bytes.size()) return 0;
    count = std::min<uint64_t>(count, bytes.size() - position);
    if (count > 0) std::memcpy(buffer, bytes.data() + position, count);
    position += count;
    return count;
  }
};

}  // namespace conformance

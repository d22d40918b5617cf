#pragma once

#include <cstdint>
#include <utility>

#include "reference/core/require.h"

namespace conformance {

// While one lives, its thread refuses larger tensors before it allocates them. Unlike limits(), it
// is for one run, such as that of a fault hypothesis whose output may be of any size.
class ElementCap {
 public:
  explicit ElementCap(int64_t most) : previous_(std::exchange(current(), most)) {}
  ElementCap(const ElementCap&) = delete;
  ElementCap& operator=(const ElementCap&) = delete;
  ~ElementCap() { current() = previous_; }

  static void check(int64_t count) {
    require<LimitExceeded>(count <= current(), "a tensor of {} elements is too large here", count);
  }

 private:
  static int64_t& current() {
    thread_local int64_t most = INT64_MAX;
    return most;
  }

  int64_t previous_;
};

}  // namespace conformance

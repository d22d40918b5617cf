#pragma once

#include <cstdint>

namespace conformance {

// Guards against models that would exhaust the machine. Change them before any thread starts.
struct Limits {
  int64_t tensor_bytes = int64_t{4} << 30;
  int64_t graph_nesting = 64;
  int64_t loop_iterations = 10'000'000;
};

inline Limits& limits() {
  static Limits current;
  return current;
}

}  // namespace conformance

#pragma once

#include <cstdint>

namespace conformance {

int64_t half_of_physical_memory();

// Guards against models that would exhaust the machine. Change them before any thread starts.
struct Limits {
  int64_t tensor_bytes = int64_t{4} << 30;
  int64_t graph_nesting = 64;
  int64_t loop_iterations = 10'000'000;
  int64_t reference_bytes = INT64_MAX;  // live at once, in one run of a model
};

inline Limits default_limits() { return {.reference_bytes = half_of_physical_memory()}; }

inline Limits& limits() {
  static Limits current = default_limits();
  return current;
}

}  // namespace conformance

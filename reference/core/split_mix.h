#pragma once

#include <cstdint>

namespace conformance {

// The next number of SplitMix64 (Steele, Lea and Flood), after `skipped` others.
inline uint64_t split_mix(uint64_t& state, uint64_t skipped = 0) {
  uint64_t bits = state += (skipped + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
  return bits ^ bits >> 31;
}

}  // namespace conformance

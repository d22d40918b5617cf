#pragma once

namespace conformance {

// A double that rounds to any narrower float as the 64-bit integer itself would: bits that are
// dropped leave a trace in the lowest one kept.
inline double rounded_to_odd(__int128 value) {
  constexpr __int128 kDropped = 0x7ff;
  const __int128 magnitude = value < 0 ? -value : value;
  if (magnitude >> 53 == 0 || (magnitude & kDropped) == 0) return static_cast<double>(value);
  const auto kept = static_cast<double>((magnitude & ~kDropped) | (kDropped + 1));
  return value < 0 ? -kept : kept;
}

}  // namespace conformance

#include "backends/protocol/numerical_notes.h"

#include <algorithm>
#include <string_view>

namespace conformance::protocol {

NumericalNotes::NumericalNotes(const Strings& flags) {
  // About four times the worst error seen in float32 runs of each algorithm.
  constexpr int kSmallTransform = 32;
  constexpr int kTile6x6 = 128;
  constexpr int kTile13x13 = 1 << 17;
  const auto has = [&](std::string_view note) { return std::ranges::count(flags, note) > 0; };
  tf32 = has("tf32");
  if (has("fft") || has("winograd") || has("winograd_tile_4x4")) transform_growth = kSmallTransform;
  if (has("winograd_tile_6x6")) transform_growth = kTile6x6;
  if (has("winograd_tile_13x13")) transform_growth = kTile13x13;
}

}  // namespace conformance::protocol

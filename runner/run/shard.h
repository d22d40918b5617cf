#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace conformance {

// The positions, in the sorted selection, of the cases of shard `index` (from 1) of `count`.
// Cases are dealt in turn: sizes differ by one at most, and a family of slow cases, whose names
// sort together, is spread over all shards. Throws UsageError if there is no such shard.
std::vector<size_t> shard_of(size_t case_count, int64_t index, int64_t count);

}  // namespace conformance

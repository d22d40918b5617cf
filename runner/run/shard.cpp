#include "runner/run/shard.h"

#include "reference/core/errors.h"
#include "runner/config/usage_error.h"

namespace conformance {

std::vector<size_t> shard_of(size_t case_count, int64_t index, int64_t count) {
  require<UsageError>(1 <= index && index <= count, "there is no shard ", index, "/", count,
                      "; write I/N with I from 1 to N");
  std::vector<size_t> positions;
  for (size_t at = index - 1; at < case_count; at += count) positions.push_back(at);
  return positions;
}

}  // namespace conformance

#pragma once

#include <cstdint>
#include <vector>

#include "runner/expectations/entry_table.h"

namespace conformance {

// Changes as few entries as make these results expected. Globs are overridden, never edited.
// Returns how many entries were added, changed or removed.
int64_t record_results(EntryTable& table, const std::vector<const Result*>& results);

}  // namespace conformance

#pragma once

#include <vector>

#include "reports/results/report.h"
#include "support/files.h"

namespace conformance {

// Joins the reports of all shards of one run, and copies their artifacts and saved outputs into
// `out`. Throws UsageError if a shard is missing, repeated, incomplete or from another run.
Report merge_shards(const std::vector<fs::path>& reports, const fs::path& out);

}  // namespace conformance

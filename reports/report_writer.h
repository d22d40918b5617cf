#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "reports/results/digest.h"
#include "support/spool.h"

namespace conformance {

// Writes FOLDER/report.json from results that arrive in batches, in memory that does not grow with
// their number. Throws FileError.
class ReportWriter {
 public:
  explicit ReportWriter(const fs::path& folder);

  // Batches are numbered from 0 in the report's order, and are sorted themselves. They may come in
  // any order and from any thread.
  void add(size_t number, const std::vector<Result>& batch);

  // Writes the file, with everything but the results from `report`. Batches may be missing.
  Digest finish(const Report& report) &&;

 private:
  void write_first_waiting();

  std::mutex mutex_;
  Spool spool_;
  Digest digest_;
  std::map<size_t, Strings> waiting_;
  size_t next_number_ = 0;
  bool is_empty_ = true;
};

}  // namespace conformance

#include "reports/report_writer.h"

#include <utility>

#include "reports/report_json.h"

namespace conformance {

ReportWriter::ReportWriter(const fs::path& folder) : spool_(folder / "report.json") {}

void ReportWriter::add(size_t number, const std::vector<Result>& batch) {
  Strings lines = mapped(batch, [&](const Result& result) { return to_json(result); });
  const std::scoped_lock lock(mutex_);
  for (const Result& result : batch) digest_.add(result);
  waiting_[number] = std::move(lines);
  for (; !waiting_.empty() && waiting_.begin()->first == next_number_; ++next_number_) {
    write_first_waiting();
  }
}

void ReportWriter::write_first_waiting() {
  const Strings lines = std::move(waiting_.extract(waiting_.begin()).mapped());
  for (const std::string& line : lines) {
    spool_.append(json_before_result(std::exchange(is_empty_, false)));
    spool_.append(line);
  }
}

Digest ReportWriter::finish(const Report& report) && {
  while (!waiting_.empty()) write_first_waiting();
  spool_.write_between(json_before_results(report, digest_), kJsonAfterResults);
  return std::move(digest_);
}

}  // namespace conformance

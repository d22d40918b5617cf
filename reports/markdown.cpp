#include "reports/markdown.h"

#include <cstdio>
#include <cstdlib>
#include <set>

#include "reference/core/text.h"
#include "reports/markup.h"
#include "reports/result_summary.h"

namespace conformance {
namespace {

std::string headline(const Report& report, int64_t unexpected, const std::string& problem) {
  if (!problem.empty()) return "no verdict\n\n" + markdown_code(problem);
  if (unexpected > 0) return counted(unexpected, "unexpected result");
  return concat(counted(std::ssize(report.results), "result"), ", none unexpected");
}

std::string counts_table(const Report& report) {
  Summary summary = summarize(report);
  std::set<Status> statuses;
  for (const Result& result : report.results) statuses.insert(result.status);
  StringMap versions;
  for (const BackendInfo& backend : report.backends) versions[backend.name] = backend.version;

  Strings header = {"Backend", "Version"};
  for (const Status status : statuses) header.emplace_back(name_of(status));
  std::vector<Strings> rows;
  for (auto& [backend, counts] : summary) {
    rows.push_back({markdown_code(backend), markdown_code(versions[backend])});
    for (const Status status : statuses) rows.back().push_back(concat(counts[status]));
  }
  return markdown_table(header, rows);
}

}  // namespace

std::string markdown_warnings(const Strings& warnings) {
  std::vector<Strings> rows;
  for (const std::string& warning : warnings) rows.push_back({markdown_code(warning)});
  return rows.empty() ? "" : markdown_table({"Warning"}, rows, 10);
}

std::string report_to_markdown(const Report& report, const std::string& problem) {
  std::vector<Strings> rows;
  std::string repro;
  for (const Result& result : report.results) {
    if (!result.unexpected) continue;
    rows.push_back({markdown_code(case_label(result)), markdown_code(result.backend),
                    markdown_code(status_and_cause(result)),
                    markdown_code(result.expectation.empty() ? "pass" : result.expectation)});
    if (repro.empty()) repro = result.repro;
  }
  const std::optional<Shard>& shard = report.invocation.shard;
  std::string text =
      concat("### Conformance", shard ? concat(", shard ", shard->index, "/", shard->count) : "",
             ": ", headline(report, std::ssize(rows), problem), "\n\n", counts_table(report));
  if (!rows.empty()) text += markdown_table({"Case", "Backend", "Result", "Expected"}, rows);
  if (!repro.empty()) text += concat("To run the first again:\n\n", markdown_block(repro));
  return text + markdown_warnings(report.warnings);
}

void append_step_summary(const std::string& markdown) {
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || *path == '\0') return;
  std::FILE* file = std::fopen(path, "ae");
  const bool is_written = file != nullptr && std::fputs(("\n" + markdown).c_str(), file) >= 0;
  if ((file != nullptr && std::fclose(file) != 0) || !is_written) {
    std::perror(concat("warning: cannot append to GITHUB_STEP_SUMMARY, ", path).c_str());
  }
}

}  // namespace conformance

#include "reports/markdown.h"

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <set>

#include "reports/markdown_syntax.h"
#include "reports/results/coverage.h"
#include "reports/results/result_summary.h"
#include "support/text.h"

namespace conformance {
namespace {

std::string run_headline(const Digest& digest, const std::string& problem) {
  if (!problem.empty()) return "no verdict\n\n" + markdown_code(problem);
  if (digest.unexpected.count > 0) return counted(digest.unexpected.count, "unexpected result");
  return fmt::format("{}, none unexpected", counted(digest.result_count, "result"));
}

std::string counts_table(const Report& report, const Digest& digest) {
  std::set<Status> statuses;
  for (const auto& [name, backend] : digest.backends) {
    for (const auto& [status, count] : backend.counts) statuses.insert(status);
  }
  StringMap versions;
  for (const BackendInfo& backend : report.backends) versions[backend.name] = backend.version;

  Strings header = {"Backend", "Version"};
  for (const Status status : statuses) header.emplace_back(name_of(status));
  std::vector<Strings> rows;
  for (const auto& [name, backend] : digest.backends) {
    rows.push_back({markdown_code(name), markdown_code(versions[name])});
    std::map<Status, int64_t> counts = backend.counts;
    for (const Status status : statuses) rows.back().push_back(fmt::to_string(counts[status]));
  }
  return markdown_table(header, rows);
}

std::string markdown_noise(const Digest& digest) {
  std::vector<Strings> rows = noise_table(digest);
  if (rows.empty()) return {};
  Strings header = std::move(rows[0]);
  rows.erase(rows.begin());
  for (std::string& title : header) title[0] = static_cast<char>(std::toupper(title[0]));
  for (Strings& row : rows) {
    for (std::string& cell : row) cell = markdown_code(cell);
  }
  return markdown_table(header, rows, kTableRows, digest.calibrated_count - rows.size());
}

}  // namespace

std::string markdown_warnings(const Strings& warnings) {
  std::vector<Strings> rows;
  for (const std::string& warning : warnings) rows.push_back({markdown_code(warning)});
  return rows.empty() ? "" : markdown_table({"Warning"}, rows, 10);
}

std::string report_to_markdown(const Report& report, const Digest& digest,
                               const std::string& problem) {
  std::vector<Strings> rows;
  std::string repro;
  for (const Result& result : digest.unexpected.results) {
    rows.push_back({markdown_code(case_label(result)), markdown_code(result.backend),
                    markdown_code(status_and_cause(result)),
                    markdown_code(result.expectation.empty() ? "pass" : result.expectation)});
    if (repro.empty()) repro = result.repro;
  }
  const std::optional<Shard>& shard = report.invocation.shard;
  std::string text = fmt::format(
      "### Conformance{}: {}\n\n{}.\n\n{}",
      shard ? fmt::format(", shard {}/{}", shard->index, shard->count) : "",
      run_headline(digest, problem), describe_coverage(digest), counts_table(report, digest));
  if (!rows.empty()) {
    text += markdown_table({"Case", "Backend", "Result", "Expected"}, rows, kTableRows,
                           digest.unexpected.count - rows.size());
  }
  text += markdown_noise(digest);
  if (!repro.empty()) text += fmt::format("To run the first again:\n\n{}", markdown_block(repro));
  return text + markdown_warnings(report.warnings);
}

void append_step_summary(const std::string& markdown) {
  const char* path = std::getenv("GITHUB_STEP_SUMMARY");
  if (path == nullptr || *path == '\0') return;
  std::FILE* file = std::fopen(path, "ae");
  const bool is_written = file != nullptr && std::fputs(("\n" + markdown).c_str(), file) >= 0;
  if ((file != nullptr && std::fclose(file) != 0) || !is_written) {
    std::perror(fmt::format("warning: cannot append to GITHUB_STEP_SUMMARY, {}", path).c_str());
  }
}

}  // namespace conformance

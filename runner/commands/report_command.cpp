#include "reference/core/errors.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/report_json.h"
#include "runner/commands/ci_commands.h"
#include "runner/commands/commands.h"
#include "runner/commands/output_draft.h"
#include "runner/merge/merge.h"
#include "runner/run/exit_code.h"

namespace conformance {

void clear_ci_outputs(const CiOutputs& ci) {
  if (ci.junit.empty() || fs::is_other(fs::status(ci.junit))) return;
  require<FileError>(!fs::is_directory(ci.junit), ci.junit.string(),
                     " is a folder; give --junit a file");
  if (fs::is_symlink(ci.junit)) return;
  if (fs::exists(ci.junit)) fs::remove(ci.junit);
  require_writable(ci.junit.parent_path(), "choose another --junit");
}

void write_ci_outputs(const Report& report, const Digest& digest, const CiOutputs& ci) {
  const std::string problem = why_nothing_was_tested(report, digest);
  if (!ci.junit.empty()) write_file_atomically(ci.junit, report_to_junit(report, problem));
  if (!ci.no_step_summary) append_step_summary(report_to_markdown(report, digest, problem));
}

int report_command(const fs::path& path, const std::string& format, const fs::path& out) {
  const Report report = read_report(path);
  const Digest digest(report.results);
  const std::string problem = why_nothing_was_tested(report, digest);
  const std::string text = format == "junit" ? report_to_junit(report, problem)
                                             : report_to_markdown(report, digest, problem);
  if (out.empty()) {
    print(text);
  } else {
    const char* name = format == "junit" ? "junit.xml" : "summary.md";
    write_file_atomically(fs::is_directory(out) ? out / name : out, text);
  }
  return kExitAsExpected;
}

int merge_command(const std::vector<fs::path>& reports, const fs::path& out, const CiOutputs& ci) {
  clear_ci_outputs(ci);
  const Report merged = merge_shards(reports, out);
  write_report(merged, out);
  const Digest digest(merged.results);
  write_ci_outputs(merged, digest, ci);
  return finish_with_report(merged, digest, out);
}

}  // namespace conformance

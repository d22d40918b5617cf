#include "reference/core/errors.h"
#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/report_json.h"
#include "runner/commands/ci_commands.h"
#include "runner/commands/commands.h"
#include "runner/commands/output_draft.h"
#include "runner/config/usage_error.h"
#include "runner/gate/gate_output.h"
#include "runner/merge/merge.h"
#include "runner/run/exit_code.h"

namespace conformance {
namespace {

// Of a folder, its report; or else its gate.json.
fs::path input_file(const fs::path& path) {
  const fs::path report = report_file(path);
  return !fs::exists(report) && fs::exists(path / "gate.json") ? path / "gate.json" : report;
}

fs::path output_file(const ReportArguments& arguments) {
  if (!fs::is_directory(arguments.out)) return arguments.out;
  if (arguments.format == "html") return arguments.out / "report.html";
  return arguments.out / (arguments.format == "junit" ? "junit.xml" : "summary.md");
}

std::string convert_report(const Report& report, const fs::path& folder,
                           const ReportArguments& arguments) {
  const std::string& format = arguments.format;
  const Digest digest(report.results);
  const std::string problem = why_nothing_was_tested(report, digest);
  if (arguments.baseline.empty()) {
    if (format == "html") return to_html({&report, folder, problem});
    return format == "junit" ? report_to_junit(report, problem)
                             : report_to_markdown(report, digest, problem);
  }
  const Report baseline = read_report(arguments.baseline);
  const GateOutcome outcome = compare_reports(baseline, report, arguments.gate);
  if (format == "html") return to_html({&report, folder, problem, gate_to_json(outcome)});
  return format == "junit" ? gate_to_junit(outcome) : gate_to_markdown(outcome);
}

std::string convert(const fs::path& input, const ReportArguments& arguments) {
  Report report;
  try {
    report = read_report(input);
  } catch (const BadReport&) {
    std::string text = read_file(input);
    if (!is_gate_json(text)) throw;
    require<UsageError>(arguments.format == "html" && arguments.baseline.empty(), input.string(),
                        " is a gate's result, which takes only --format html; for other formats,"
                        " pass the candidate's report and --baseline");
    return to_html({.gate_json = std::move(text)});
  }
  return convert_report(report, fs::absolute(input).parent_path(), arguments);
}

}  // namespace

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

int report_command(const ReportArguments& arguments) {
  const GateOptions& gate = arguments.gate;
  require<UsageError>(
      !arguments.baseline.empty() ||
          !(gate.is_strict || gate.allows_missing_variants || gate.allows_other_tolerance),
      "the gate's options need --baseline");
  const fs::path input = input_file(arguments.report);
  const fs::path out = output_file(arguments);
  for (const fs::path& source : {input, report_file(arguments.baseline)}) {
    std::error_code absent;
    require<UsageError>(!fs::equivalent(source, out, absent), "that would overwrite ",
                        source.string(), "; choose another --out");
  }
  const std::string text = convert(input, arguments);
  if (out.empty()) {
    print(text);
  } else {
    write_file_atomically(out, text);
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

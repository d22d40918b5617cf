#include "reference/core/require.h"
#include "reports/html/html.h"
#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/report_json.h"
#include "runner/commands/commands.h"
#include "runner/gate/gate_output.h"
#include "support/output_claim.h"

namespace conformance {
namespace {

struct ReportArguments {
  fs::path report;  // or a gate.json
  std::string format = "markdown";
  fs::path out;       // standard output if empty
  fs::path baseline;  // to show the gate from there to `report`
  GateOptions gate;
};

// Of a folder, its report; or else its gate.json.
fs::path input_file(const fs::path& path) {
  const fs::path report = report_file(path);
  require_finished(report);
  if (!fs::exists(report)) require_finished(path / "gate.json");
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
    require<UsageError>(arguments.format == "html" && arguments.baseline.empty(),
                        "{} is a gate's result, which takes only --format html; for other formats, "
                        "pass the candidate's report and --baseline",
                        input.string());
    return to_html({.gate_json = std::move(text)});
  }
  return convert_report(report, fs::absolute(input).parent_path(), arguments);
}

int write_in_format(const ReportArguments& arguments) {
  const GateOptions& gate = arguments.gate;
  require<UsageError>(
      !arguments.baseline.empty() || !(gate.is_strict || gate.allows_missing_variants ||
                                       gate.allows_other_tolerance || !gate.accepted.empty()),
      "the gate's options need --baseline");
  const fs::path input = input_file(arguments.report);
  const fs::path out = output_file(arguments);
  for (const fs::path& source : {input, report_file(arguments.baseline)}) {
    std::error_code absent;
    require<UsageError>(!fs::equivalent(source, out, absent),
                        "that would overwrite {}; choose another --out", source.string());
  }
  const std::string text = convert(input, arguments);
  if (out.empty()) {
    print(text);
  } else {
    write_file_atomically(out, text);
  }
  return kExitAsExpected;
}

}  // namespace

Action report_command(CLI::App& command) {
  auto a = std::make_shared<ReportArguments>();
  command.add_option("report", a->report, "report.json or gate.json, or its folder")
      ->type_name("PATH")
      ->required();
  command.add_option("--format", a->format, "(markdown)")
      ->check(CLI::IsMember({"html", "junit", "markdown"}));
  command.add_option("--out", a->out, "In place of standard output")->type_name("FILE");
  command.add_option("--baseline", a->baseline, "Show the gate from this report")
      ->type_name("REPORT");
  add_gate_options(command, a->gate);
  command.footer(
      "Examples:\n  conformance report conformance-out --format html --out report.html\n"
      "  conformance report new --baseline old --format html --out gate.html\n"
      "  conformance report conformance-out --format junit --out junit.xml");
  return [a] { return write_in_format(*a); };
}

}  // namespace conformance

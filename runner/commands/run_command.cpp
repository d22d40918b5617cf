#include <algorithm>
#include <cstdio>

#include "reference/core/errors.h"
#include "reports/coverage.h"
#include "reports/report_json.h"
#include "reports/terminal.h"
#include "reports/text_table.h"
#include "runner/commands/ci_commands.h"
#include "runner/commands/commands.h"
#include "runner/config/glob.h"
#include "runner/config/usage_error.h"
#include "runner/run/exit_code.h"
#include "runner/run/run.h"
#include "runner/supervise/interrupt.h"

namespace conformance {
namespace {

std::string format_provenance(const Report& report) {
  std::string text = concat(report.environment.host, ", ", report.environment.cpu, "\n");
  for (const auto& [name, value] : report.environment.variables) {
    text += concat("  ", name, "=", value, "\n");
  }
  for (const BackendInfo& backend : report.backends) {
    text += concat(backend.name, " ", backend.version, "\n");
    for (const LoadedFile& file : backend.files)
      text += concat("  ", file.sha256, "  ", file.path, "\n");
  }
  text.pop_back();
  return concat("Ran on ", printable(text, "  "), "\n");
}

}  // namespace

int finish_with_report(const Report& report, const Digest& digest, const fs::path& out) {
  print(format_report(report, digest, TerminalStyle::detect()));
  const std::string problem = why_nothing_was_tested(report, digest);
  const int64_t unexpected = digest.unexpected.count;
  const std::string verdict =
      unexpected > 0 ? counted(unexpected, "unexpected result") : "Every result is as expected";
  print(concat("\n", problem.empty() ? verdict + ". " : "", describe_coverage(digest),
               ". Report: ", printable((out / "report.json").string()), "\n"));
  if (!problem.empty())
    std::fputs(concat("conformance: ", printable(problem, "  "), "\n").c_str(), stderr);
  return exit_code_of(report, digest);
}

int run_command(const RunArguments& arguments) {
  clear_ci_outputs(arguments.ci);
  const auto [report, digest] =
      run_config(arguments, arguments.ci.junit.empty() ? KeepResults::No : KeepResults::Yes);
  write_ci_outputs(report, digest, arguments.ci);
  const int exit_code = finish_with_report(report, digest, arguments.out);
  // As shells report it, so that a script can tell an interrupt from a broken set-up.
  return report.complete ? exit_code : 128 + interrupt_signal();
}

int show_command(const fs::path& path, const std::string& case_glob, const Strings& backends) {
  Report report = read_report(path);
  std::erase_if(report.results, [&](const Result& result) {
    return !backends.empty() && std::ranges::count(backends, result.backend) == 0;
  });
  TerminalStyle style = TerminalStyle::detect();
  if (!report.complete) print("This report is incomplete: the run was interrupted.\n\n");
  if (case_glob.empty()) {
    print(format_report(report, Digest(report.results), style) + "\n" + format_provenance(report));
    return kExitAsExpected;
  }

  style.most_elements = style.most_lines = SIZE_MAX;
  std::string text;
  Strings names;
  for (const Result& result : report.results) {
    if (glob_matches(case_glob, result.case_name)) text += format_result(result, style) + "\n";
    if (names.empty() || names.back() != result.case_name) names.push_back(result.case_name);
  }
  require<UsageError>(!text.empty(), path.string(), ": ",
                      unknown_name_message("case", case_glob, names));
  print(text + format_provenance(report));
  return kExitAsExpected;
}

}  // namespace conformance

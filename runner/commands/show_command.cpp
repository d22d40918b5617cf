#include <algorithm>

#include "reference/core/require.h"
#include "reports/report_json.h"
#include "reports/terminal.h"
#include "runner/commands/commands.h"
#include "support/glob.h"
#include "support/unknown_names.h"

namespace conformance {
namespace {

std::string format_provenance(const Report& report) {
  std::string text = fmt::format("{}, {}\n", report.environment.host, report.environment.cpu);
  for (const auto& [name, value] : report.environment.variables) {
    text += fmt::format("  {}={}\n", name, value);
  }
  for (const BackendInfo& backend : report.backends) {
    text += fmt::format("{} {}\n", backend.name, backend.version);
    for (const LoadedFile& file : backend.files)
      text += fmt::format("  {}  {}\n", file.sha256, file.path);
  }
  text.pop_back();
  return fmt::format("Ran on {}\n", printable(text, "  "));
}

int show_report(const fs::path& path, const std::string& case_glob, const Strings& backends) {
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
  require<UsageError>(!text.empty(), "{}: {}", path.string(),
                      unknown_name_message("case", case_glob, names));
  print(text + format_provenance(report));
  return kExitAsExpected;
}

}  // namespace

Action show_command(CLI::App& command) {
  struct Arguments {
    fs::path report;
    std::string case_glob;
    Strings backends;
  };
  auto a = std::make_shared<Arguments>();
  command.add_option("report", a->report, "report.json, or its folder")
      ->type_name("PATH")
      ->required();
  command.add_option("case", a->case_glob, "In full; else the unexpected ones")->type_name("GLOB");
  add_repeated(command, "--backend", a->backends, "NAME", "Only this backend");
  command.footer("Example:\n  conformance show conformance-out test_averagepool_2d_ceil");
  return [a] { return show_report(a->report, a->case_glob, a->backends); };
}

}  // namespace conformance

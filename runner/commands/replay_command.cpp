#include <algorithm>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "reports/report_json.h"
#include "reports/result_summary.h"
#include "reports/terminal.h"
#include "reports/text_table.h"
#include "runner/commands/ci_commands.h"
#include "runner/commands/commands.h"
#include "runner/config/scoped_variables.h"
#include "runner/config/usage_error.h"
#include "runner/run/exit_code.h"
#include "runner/run/run.h"

namespace conformance {
namespace {

Report run_again(const Report& recorded, const ReplayArguments& arguments) {
  const RunArguments run = plan_replay(recorded, arguments);
  const StringMap adopted = variables_to_adopt(recorded, run.config);
  print(concat("Replaying with ", printable(run.config.string()), "\n"));
  for (const auto& [name, value] : adopted) {
    print(concat("  ", printable(concat(name, "=", shell_quote(value))), ", as in the report\n"));
  }
  const ScopedVariables scope(adopted);
  Report replayed = run_config(run, KeepResults::Yes).report;
  require<UsageError>(replayed.complete, "the replay was interrupted");
  return replayed;
}

std::string format_differences(const Report& recorded, const Report& replayed) {
  std::string text;
  for (const Difference& difference : environment_differences(recorded, replayed)) {
    text += concat("  ", printable(describe(difference)), "\n");
  }
  return text.empty() ? "Nothing that a report records of the environment differs.\n"
                      : "The environment differs (report -> here):\n" + text;
}

// What comes out as it did in the report is as expected as it was there.
int exit_code(const Report& recorded, const Report& replayed) {
  int code = kExitAsExpected;
  for (const Result& result : replayed.results) {
    const auto then = std::ranges::find_if(recorded.results, [&](const Result& r) {
      return find_counterpart(r, replayed) == &result && r.status == result.status;
    });
    const bool is_repeat = then != recorded.results.end();
    if (is_repeat ? then->unexpected : result.unexpected) code = std::max(code, kExitUnexpected);
    const bool is_untested =
        result.status == Status::Skipped || result.status == Status::Unsupported;
    if (!is_repeat && is_untested && result.variant.empty()) code = kExitNothingTested;
  }
  return replayed.results.empty() ? kExitNothingTested : code;
}

}  // namespace

int replay_command(const ReplayArguments& arguments) {
  require_apart(arguments.report, arguments.out);
  const Report recorded = select_for_replay(read_report(arguments.report), arguments);
  const Report replayed = run_again(recorded, arguments);

  std::string text = "\n";
  for (const Result& result : replayed.results) {
    if (result.backend == kReferenceBackend && result.status == Status::Pass) continue;
    text += format_result(result, TerminalStyle::detect()) + "\n";
  }
  std::string differences;
  for (const Result& result : recorded.results) {
    const std::string difference = result_difference(result, find_counterpart(result, replayed));
    if (difference.empty()) continue;
    differences += concat(
        "  ", printable(concat(case_label(result), " on ", result.backend, ": ", difference)),
        "\n");
  }
  text += differences.empty() ? "The result is the same as in the report.\n"
                              : "The result differs:\n" + differences;
  print(text + format_differences(recorded, replayed));
  return exit_code(recorded, replayed);
}

}  // namespace conformance

#include "runner/commands/ci_commands.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "runner/cli/command_line.h"
#include "runner/cli/shared_options.h"

namespace conformance {
namespace {

void add_gate_side(CLI::App& gate, const std::string& role, GateSide& side) {
  gate.add_option("--" + role, side.report, "Its report")->type_name("REPORT");
  add_config(gate, "--" + role + "-config", side.config, "Or a config to run");
  add_repeated(gate, "--" + role + "-env", side.variables, "NAME=VALUE", "For that run");
}

void add_gate_options(CLI::App& command, GateOptions& options) {
  command.add_flag("--strict", options.is_strict,
                   "Changed failures, new failing cases and grown errors block too");
  command.add_flag("--allow-missing-variants", options.allows_missing_variants,
                   "A variant may go while another still passes the case");
  command.add_flag("--allow-other-tolerance", options.allows_other_tolerance,
                   "Compare reports that were judged by different rules");
}

void add_gate(CLI::App& app, Action& action) {
  auto a = std::make_shared<GateArguments>();
  CLI::App& gate = *app.add_subcommand("gate", "Find what a dependency bump breaks and fixes");
  add_gate_side(gate, "baseline", a->baseline);
  add_gate_side(gate, "candidate", a->candidate);
  add_config(gate, "--config", a->run.config, "One config for both runs");
  gate.add_option("--out", a->run.out, "Where gate.json goes (conformance-out)")->type_name("DIR");
  add_gate_options(gate, a->options);
  add_run_options(gate, a->run);
  add_ci_options(gate, a->run.ci);
  gate.footer(
      "Examples:\n  conformance gate --baseline old/report.json --candidate new/report.json\n"
      "  conformance gate --config ci.json --baseline-env LIB=old.so --candidate-env LIB=new.so");
  gate.callback([a, &action] { action = [a] { return gate_command(*a); }; });
}

void add_merge(CLI::App& app, Action& action) {
  struct Arguments {
    std::vector<fs::path> reports;
    fs::path out = "conformance-out";
    CiOutputs ci;
  };
  auto a = std::make_shared<Arguments>();
  CLI::App& merge = *app.add_subcommand("merge", "Join the reports of all shards of a run");
  merge.add_option("reports", a->reports, "Files, or their folders")->type_name("PATH")->required();
  merge.add_option("--out", a->out, "Where report.json goes (conformance-out)")->type_name("DIR");
  add_ci_options(merge, a->ci);
  merge.footer("Example:\n  conformance merge shard-*/report.json --out merged");
  merge.callback(
      [a, &action] { action = [a] { return merge_command(a->reports, a->out, a->ci); }; });
}

void add_replay(CLI::App& app, Action& action) {
  auto a = std::make_shared<ReplayArguments>();
  CLI::App& replay = *app.add_subcommand("replay", "Run a case of a report here, and compare");
  replay.add_option("report", a->report, "report.json, or its folder")
      ->type_name("PATH")
      ->required();
  replay.add_option("case", a->case_name)->type_name("NAME")->required();
  add_config(replay, "--config", a->config, "In place of the report's");
  add_repeated(replay, "--suite", a->suites, "NAME|DIR", "Where the case is on this machine");
  add_repeated(replay, "--backend", a->backends, "NAME", "In place of those on which it failed");
  replay.add_option("--out", a->out, "(conformance-out/replay)")->type_name("DIR");
  replay.footer("Example:\n  conformance replay from-ci/report.json test_averagepool_2d_ceil");
  replay.callback([a, &action] { action = [a] { return replay_command(*a); }; });
}

void add_report(CLI::App& app, Action& action) {
  auto a = std::make_shared<ReportArguments>();
  CLI::App& report = *app.add_subcommand("report", "Write a report in another format");
  report.add_option("report", a->report, "report.json or gate.json, or its folder")
      ->type_name("PATH")
      ->required();
  report.add_option("--format", a->format, "(markdown)")
      ->check(CLI::IsMember({"html", "junit", "markdown"}));
  report.add_option("--out", a->out, "In place of standard output")->type_name("FILE");
  report.add_option("--baseline", a->baseline, "Show the gate from this report")
      ->type_name("REPORT");
  add_gate_options(report, a->gate);
  report.footer(
      "Examples:\n  conformance report conformance-out --format html --out report.html\n"
      "  conformance report new --baseline old --format html --out gate.html\n"
      "  conformance report conformance-out --format junit --out junit.xml");
  report.callback([a, &action] { action = [a] { return report_command(*a); }; });
}

}  // namespace

void add_ci_options(CLI::App& command, CiOutputs& ci) {
  command.add_option("--junit", ci.junit, "Write JUnit XML too")->type_name("FILE");
  command.add_flag("--no-step-summary", ci.no_step_summary, "Leave GITHUB_STEP_SUMMARY alone");
}

void add_ci_commands(CLI::App& app, Action& action) {
  add_gate(app, action);
  add_merge(app, action);
  add_replay(app, action);
  add_report(app, action);
}

}  // namespace conformance

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>

#include "reports/text_table.h"
#include "runner/cli/command_line.h"
#include "runner/cli/shared_options.h"
#include "runner/cli/shipped_configs.h"
#include "runner/commands/commands.h"
#include "runner/commands/generate_command.h"
#include "runner/config/usage_error.h"
#include "runner/doctor/doctor.h"
#include "runner/run/exit_code.h"
#include "runner/run/provenance.h"
#include "text/limit_settings.h"

namespace conformance {
namespace {

void add_run(CLI::App& app, Action& action) {
  auto a = std::make_shared<RunArguments>();
  CLI::App& run = *app.add_subcommand("run", "Run cases through the reference and the backends");
  add_config(run, "--config", a->config, "The suites and backends")->required();
  run.add_option("--out", a->out, "Where report.json goes (conformance-out)")->type_name("DIR");
  add_run_options(run, *a);
  run.add_flag("--update-expectations", a->update_expectations, "Record these results as expected");
  run.add_flag("--ignore-expectations", a->ignore_expectations, "Let every failure fail the run");
  run.add_flag("--require-verdicts", a->require_verdicts, "Exit 2 if any case has no verdict");
  add_ci_options(run, a->ci);
  run.footer([] {
    return "Examples:\n  conformance run --config default\n"
           "  conformance run --config my.json --suite edges --op MaxPool\n"
           "  conformance run --config my.json -k '*averagepool*' --update-expectations\n\n" +
           describe_shipped_configs();
  });
  run.callback([a, &action] { action = [a] { return run_command(*a); }; });
}

void add_exec(CLI::App& app, Action& action) {
  auto a = std::make_shared<ExecArguments>();
  CLI::App& exec = *app.add_subcommand("exec", "Run one model on the reference executor");
  exec.add_option("model", a->model, "A .onnx or .onnxtxt file")->type_name("FILE")->required();
  add_repeated(exec, "--input", a->inputs, "NAME=FILE", "A .pb or .npy file");
  exec.add_option("--out", a->out, "Where output_0, output_1... go")->type_name("DIR")->required();
  exec.add_option("--format", a->format, "Of the outputs (npy if an input is, else pb)")
      ->check(CLI::IsMember({"pb", "npy"}));
  exec.add_flag("--save-intermediates", a->save_intermediates,
                "Save every node's outputs in DIR/intermediates");
  exec.add_option("-j,--jobs", a->threads, "Threads; the results do not depend on it")
      ->check(CLI::PositiveNumber);
  exec.footer("Example:\n  conformance exec model.onnx --input x=x.npy --out outputs");
  exec.callback([a, &action] { action = [a] { return exec_command(*a); }; });
}

void add_show(CLI::App& app, Action& action) {
  struct Arguments {
    fs::path report;
    std::string case_glob;
    Strings backends;
  };
  auto a = std::make_shared<Arguments>();
  CLI::App& show = *app.add_subcommand("show", "Explain the results in a report");
  show.add_option("report", a->report, "report.json, or its folder")->type_name("PATH")->required();
  show.add_option("case", a->case_glob, "In full; else the unexpected ones")->type_name("GLOB");
  add_repeated(show, "--backend", a->backends, "NAME", "Only this backend");
  show.footer("Example:\n  conformance show conformance-out test_averagepool_2d_ceil");
  show.callback([a, &action] {
    action = [a] { return show_command(a->report, a->case_glob, a->backends); };
  });
}

void add_list(CLI::App& app, Action& action) {
  struct Arguments {
    std::string what = "operators";
    Strings suites;
  };
  auto a = std::make_shared<Arguments>();
  CLI::App& list = *app.add_subcommand("list", "List operator coverage, cases, suites or backends");
  list.add_option("what", a->what, "(operators)")
      ->check(CLI::IsMember({"operators", "cases", "suites", "backends"}));
  add_repeated(list, "--suite", a->suites, "NAME|DIR", "Whose cases count (onnx-node)");
  list.footer(
      "Examples:\n  conformance list operators\n  conformance list cases --suite regressions\n"
      "  conformance list suites\n  conformance list backends");
  list.callback([a, &action] { action = [a] { return list_command(a->what, a->suites); }; });
}

void add_generate(CLI::App& app, Action& action) {
  auto a = std::make_shared<GenerateArguments>();
  CLI::App& command = *app.add_subcommand("generate", "Write a generated suite for other runners");
  command.add_option("--suite", a->suite, "edges or workloads")->type_name("NAME")->required();
  add_repeated(command, "-k", a->case_globs, "GLOB", "Only cases whose whole name matches");
  add_repeated(command, "--op", a->operators, "NAME", "Only cases that use this operator");
  command.add_option("--seed", a->seed, "(0)")->type_name("N");
  command.add_option("--budget", a->budget, "About how many cases in all")->type_name("N");
  command.add_flag("--all", a->keeps_open_cases, "Also cases on which correct engines may differ");
  command.add_option("--out", a->out, "A new folder")->type_name("DIR")->required();
  command.footer("Example:\n  conformance generate --suite edges --op MaxPool --out maxpool-cases");
  command.callback([a, &action] { action = [a] { return generate_command(*a); }; });
}

void add_export(CLI::App& app, Action& action) {
  struct Arguments {
    std::string python = "python3";
    fs::path out;
  };
  auto a = std::make_shared<Arguments>();
  CLI::App& command =
      *app.add_subcommand("export", "Write an onnx package's node cases as a suite");
  command.add_option("--python", a->python, "One that has onnx (python3)")->type_name("PROGRAM");
  command.add_option("--out", a->out, "A new folder")->type_name("DIR")->required();
  command.footer("Example:\n  conformance export --python venv/bin/python --out onnx-cases");
  command.callback([a, &action] { action = [a] { return export_command(a->python, a->out); }; });
}

void add_doctor(CLI::App& app, Action& action) {
  auto a = std::make_shared<RunArguments>();
  CLI::App& doctor = *app.add_subcommand("doctor", "Say what each backend would load, or lacks");
  add_config(doctor, "--config", a->config, "The backends to start");
  add_repeated(doctor, "--backend", a->backends, "NAME", "Only this backend");
  doctor.add_flag("--compile-only", a->compile_only, "Ask for no device");
  doctor.footer("Example:\n  conformance doctor --config iree-cpu");
  doctor.callback([a, &action] { action = [a] { return doctor_command(*a); }; });
}

std::string overview() {
  return "Examples:\n  conformance run --config default\n"
         "  conformance show conformance-out test_averagepool_2d_ceil\n"
         "  conformance gate --help\n\n" +
         describe_shipped_configs() +
         "\n\nExit codes: 0 as expected; 1 an unexpected result; 2 nothing trustworthy was tested."
         "\nNO_COLOR turns colour off.";
}

// CLI11 would only say that a subcommand is required.
void require_known_command(const CLI::App& app, std::string_view word) {
  Strings names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::count(names, word) > 0) return;
  throw UsageError(unknown_name_message("command", word, names) + "\nRun with --help for more.");
}

}  // namespace

CLI::Option* add_config(CLI::App& command, const std::string& name, fs::path& config,
                        const std::string& help) {
  const auto set = [&config](const std::string& argument) { config = config_path(argument); };
  return command.add_option_function<std::string>(name, set, help)->type_name("FILE|NAME");
}

void add_repeated(CLI::App& command, const std::string& name, Strings& values,
                  const std::string& placeholder, const std::string& help) {
  // Given a list to fill, CLI11 would take a glob such as "[ab]*[01]" for a list itself.
  const auto add = [&values](const std::string& value) { values.push_back(value); };
  command.add_option_function<std::string>(name, add, help + "; repeats")
      ->type_name(placeholder)
      ->trigger_on_parse();
}

void add_run_options(CLI::App& run, RunArguments& a) {
  add_repeated(run, "-k", a.case_globs, "GLOB", "Only cases whose whole name matches");
  add_repeated(run, "--op", a.operators, "NAME", "Only cases that use this operator");
  add_repeated(run, "--suite", a.suites, "NAME|DIR", "In place of the config's suites");
  add_repeated(run, "--backend", a.backends, "NAME", "Only this backend, and the reference");
  run.add_option("-j,--jobs", a.jobs, "Cases at a time (one for each core)")->type_name("N");
  run.add_option("--timeout", a.timeout_seconds, "For one case on one backend")
      ->type_name("SECONDS");
  run.add_option("--shard", a.shard, "Only part I of N, counting from 1")->type_name("I/N");
  run.add_flag("--compile-only", a.compile_only, "Compile or plan, and run nothing");
  run.add_option("--tolerance", a.tolerance,
                 "auto, onnx, bound, ulp:N, exact, xla or rtol=R,atol=A")
      ->type_name("RULE");
  run.add_option("--max-elements", a.max_elements, "Listed for each output (32)")
      ->type_name("N|all");
}

void add_core_commands(CLI::App& app, Action& action) {
  add_run(app, action);
  add_show(app, action);
  add_exec(app, action);
  add_list(app, action);
  add_generate(app, action);
  add_export(app, action);
  add_doctor(app, action);
}

int run_command_line(int argc, char** argv) {
  CLI::App app("Holds ONNX backends to a reference executor, element by element.", "conformance");
  app.set_version_flag("--version", "conformance " + std::string(tool_version()));
  app.require_subcommand(1);
  app.get_formatter()->enable_footer_formatting(false);
  Action action;
  add_core_commands(app, action);
  add_ci_commands(app, action);
  add_examining_commands(app, action);
  app.footer(overview);  // last, or the commands would inherit it
  if (argc < 2) {
    std::cerr << app.help();
    return kExitNothingTested;
  }
  try {
    require_known_command(app, argv[1]);
    app.parse(argc, argv);
    read_limits_variable();
    return action();
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitAsExpected : kExitNothingTested;
  } catch (const std::exception& error) {
    std::cerr << "conformance: " << printable(with_limit_remedy(error.what()), "  ") << "\n";
    return kExitNothingTested;
  }
}

}  // namespace conformance

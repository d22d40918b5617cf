#include <CLI/CLI.hpp>
#include <memory>

#include "runner/cli/command_line.h"
#include "runner/cli/shared_options.h"
#include "runner/locate/examination.h"
#include "runner/reduce/reduce_command.h"

namespace conformance {
namespace {

void add_subject_options(CLI::App& command, SubjectArguments& a) {
  command.add_option("case", a.target, "A case's name or folder, or a model file")
      ->type_name("CASE|MODEL")
      ->required();
  add_config(command, "--config", a.run.config, "The backend")->required();
  command
      .add_option_function<std::string>(
          "--backend", [&a](const std::string& name) { a.run.backends = {name}; },
          "Which, if the config has several")
      ->type_name("NAME");
  command.add_option("--out", a.run.out, "For the finding (conformance-out)")->type_name("DIR");
  add_repeated(command, "--suite", a.run.suites, "NAME|DIR", "Where to look for the case");
  add_repeated(command, "--input", a.inputs, "NAME=FILE", "A .pb or .npy file for a model");
  add_repeated(command, "--dim", a.lengths, "NAME=N", "A symbolic length, or INPUT=2x3x4");
  command.add_option("--seed", a.seed, "For the inputs that are not given (0)")->type_name("N");
  command.add_option("--tolerance", a.run.tolerance, "As for run")->type_name("RULE");
  command.add_option("--timeout", a.run.timeout_seconds, "For each try")->type_name("SECONDS");
  command.add_option("-j,--jobs", a.run.jobs, "Threads of the reference")->type_name("N");
}

void add_locate(CLI::App& app, Action& action) {
  auto a = std::make_shared<SubjectArguments>();
  CLI::App& locate = *app.add_subcommand("locate", "Find the first wrong node of a model");
  add_subject_options(locate, *a);
  locate.footer("Example:\n  conformance locate --config my.json model.onnx --dim batch=2");
  locate.callback([a, &action] { action = [a] { return locate_command(*a); }; });
}

void add_reduce(CLI::App& app, Action& action) {
  auto a = std::make_shared<SubjectArguments>();
  auto most_runs = std::make_shared<int>(kDefaultMostRuns);
  CLI::App& reduce = *app.add_subcommand("reduce", "Shrink a failing case into a bug report");
  add_subject_options(reduce, *a);
  reduce.add_option("--max-runs", *most_runs, "How often to try the backend (2000)")
      ->type_name("N")
      ->check(CLI::PositiveNumber);
  reduce.footer(
      "Example:\n  conformance reduce --config default --suite regressions "
      "test_pad_zero_then_maxpool_negative_input");
  reduce.callback([a, most_runs, &action] {
    action = [a, most_runs] { return reduce_command(*a, *most_runs); };
  });
}

}  // namespace

void add_examining_commands(CLI::App& app, Action& action) {
  add_locate(app, action);
  add_reduce(app, action);
}

}  // namespace conformance

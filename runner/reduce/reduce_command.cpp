#include "runner/reduce/reduce_command.h"

#include <nlohmann/json.hpp>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "reports/result_summary.h"
#include "reports/terminal.h"
#include "reports/text_table.h"
#include "runner/commands/commands.h"
#include "runner/config/usage_error.h"
#include "runner/locate/examination.h"
#include "runner/locate/model_text.h"
#include "runner/reduce/bug_report.h"
#include "runner/reduce/shrinker.h"
#include "runner/run/exit_code.h"
#include "runner/supervise/interrupt.h"
#include "suites/writer.h"

namespace conformance {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kFolder = "reduced";
constexpr const char* kBugReport = "bug-report.md";
constexpr const char* kJson = "reduce.json";

void repeat_while_shrinking(Shrinker& shrinker, const std::function<void()>& pass) {
  for (int64_t before = -1; before != shrinker.accepted_count();) {
    before = shrinker.accepted_count();
    pass();
  }
}

// Whether it ended because no step helps. Values wait for the rest: a tensor that is mostly zeros
// hides a fault from the next cut.
bool shrink(Shrinker& shrinker) {
  try {
    repeat_while_shrinking(shrinker, [&] {
      repeat_while_shrinking(shrinker, [&] {
        shrink_nodes(shrinker);
        shrink_shapes(shrinker);
        shrink_attributes(shrinker);
      });
      shrink_values(shrinker);
    });
    return true;
  } catch (const Cancelled&) {
    return false;
  }
}

std::string size_text(const Draft& draft) {
  return concat(counted(std::ssize(draft.graph.nodes), "node"), " and ",
                counted(draft.element_count(), "element"));
}

Json outcome_json(const Probe::Outcome& outcome) {
  const Draft draft = Draft::of(outcome.test_case);
  return {{"node_count", draft.graph.nodes.size()},
          {"element_count", draft.element_count()},
          {"result", result_json(outcome.result)}};
}

// Stored outputs bring ONNX's tolerance with them, which lets pass some of what the bound fails.
std::string repro_of(const Case& stored, Shrinker& shrinker, const Examination& examination) {
  Probe& probe = shrinker.probe();
  Strings words = examination.command("run");
  if (probe.has_default_tolerance() && shrinker.best().result.status == Status::Mismatch &&
      interrupt_signal() == 0 && probe.run(stored).at(0).status != Status::Mismatch) {
    words.insert(words.end(), {"--tolerance", "bound"});
  }
  words.insert(words.end(), {"--ignore-expectations", "--suite", concat("./", kFolder)});
  return shell_command(words);
}

void write_reduced(Shrinker& shrinker, const Examination& examination, const fs::path& out) {
  Case stored = shrinker.best().test_case;
  stored.data_sets[0].stored_outputs = shrinker.expected_outputs();
  write_case(stored, examination.draft() / kFolder);
  Result result = shrinker.best().result;
  result.case_name = kFolder;
  write_file_atomically(examination.draft() / kBugReport,
                        bug_report(stored, result, shrinker.probe().backend(), kFolder,
                                   repro_of(stored, shrinker, examination)));
  for (const Node& node : stored.model.graph.nodes) {
    print(concat("  ", printable(node_text(node)), "\n"));
  }
  print(concat("\n", format_result(result, TerminalStyle::detect()),
               "\nTest folder: ", printable((out / kFolder).string()),
               "\nBug report: ", printable((out / kBugReport).string()), "\n"));
}

int reduce(Examination& examination, const fs::path& out, int64_t most_runs) {
  const Probe::Outcome original =
      examination.probe().worst_data_set(examination.subject().test_case);
  const Result& result = original.result;
  Json json = {{"finding", "passes"}, {"original", outcome_json(original)}};
  if (result.status == Status::Pass) {
    print(printable(concat(result.case_name, " passes on ", result.backend)) +
          ", so there is nothing to reduce.\n");
    examination.write_json(kJson, json);
    return kExitAsExpected;
  }
  require<UsageError>(is_failure(result.status), "there is no failure to reduce: the result is ",
                      name_of(result.status), " (", result.message,
                      "); `conformance locate` judges each node by itself");

  Shrinker shrinker(original, examination.probe(), most_runs);
  const bool is_complete = shrink(shrinker);
  const std::string text = concat(
      "Reduced ", result.case_name, " from ", size_text(Draft::of(original.test_case)), " to ",
      size_text(shrinker.draft()), ". It still fails in the same way (",
      status_and_cause(shrinker.best().result), ").",
      is_complete ? "" : " It may shrink further: --max-runs or an interrupt ended the search.");
  print(printable(text) + "\n");
  write_reduced(shrinker, examination, out);
  json["finding"] = "reduced";
  json["text"] = text;
  json["complete"] = is_complete;
  json["reduced"] = outcome_json(shrinker.best());
  examination.write_json(kJson, json);
  return kExitUnexpected;
}

}  // namespace

int reduce_command(const SubjectArguments& arguments, int64_t most_runs) {
  return until_interrupted([&] {
    Examination examination(arguments, {kJson, kFolder, kBugReport});
    return reduce(examination, arguments.run.out, most_runs);
  });
}

}  // namespace conformance

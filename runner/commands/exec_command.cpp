#include <algorithm>
#include <map>
#include <thread>
#include <utility>

#include "reference/reference.h"
#include "reports/text_table.h"
#include "runner/commands/commands.h"
#include "runner/config/usage_error.h"
#include "runner/run/exit_code.h"

namespace conformance {
namespace {

std::string describe_input(const ValueInfo& input) {
  std::string text = concat("'", input.name, "' (", describe(input.type));
  if (!input.type.shape) return text + ")";
  Strings lengths;
  for (size_t axis = 0; axis < input.type.shape->size(); ++axis) {
    const int64_t length = (*input.type.shape)[axis];
    const std::string& symbol = input.type.symbols[axis];
    lengths.push_back(length >= 0 ? concat(length) : (symbol.empty() ? "?" : symbol));
  }
  return concat(text, " of shape [", join(lengths, ", "), "])");
}

// A name may hold '=' itself, so the model's names decide where it ends.
std::map<std::string, fs::path> files_by_name(const Strings& assignments, const Graph& graph) {
  Strings names;
  for (const ValueInfo& input : graph.inputs) names.push_back(input.name);
  for (const Initializer& initializer : graph.initializers) {
    if (initializer.is_default_input) names.push_back(initializer.name);
  }
  std::map<std::string, fs::path> files;
  for (const std::string& assignment : assignments) {
    const size_t sign = assignment.find('=');
    require<UsageError>(sign != std::string::npos, "--input takes NAME=FILE, not '", assignment,
                        "'");
    const auto name = std::ranges::find_if(
        names, [&](const std::string& known) { return assignment.starts_with(known + "="); });
    if (name == names.end()) {
      throw UsageError(unknown_name_message("input", assignment.substr(0, sign), names));
    }
    require<UsageError>(files.emplace(*name, assignment.substr(name->size() + 1)).second,
                        "the input '", *name, "' is given twice");
  }
  return files;
}

// An input that has an initializer takes its place.
Values read_inputs(const Strings& assignments, Graph& graph) {
  const std::map<std::string, fs::path> files = files_by_name(assignments, graph);
  for (Initializer& initializer : graph.initializers) {
    const auto file = files.find(initializer.name);
    if (file == files.end()) continue;
    const Type type = Type::of_tensor(initializer.tensor.dtype());
    const Value value = read_value_file(file->second, type);
    const std::string violation = type_violation(value, type);
    require(violation.empty(), "input '", initializer.name, "': ", violation);
    initializer.tensor = value.tensor();
  }
  Values inputs;
  for (const ValueInfo& input : graph.inputs) {
    require<UsageError>(files.contains(input.name), "the input ", describe_input(input),
                        " is missing; pass --input ", input.name, "=FILE");
    inputs.push_back(read_value_file(files.at(input.name), input.type));
  }
  return inputs;
}

}  // namespace

int exec_command(const ExecArguments& arguments) {
  Model model = load_model(arguments.model).model;
  Values inputs = read_inputs(arguments.inputs, model.graph);
  const bool was_given_npy = std::ranges::any_of(
      arguments.inputs, [](const std::string& input) { return input.ends_with(".npy"); });
  const bool wants_npy = arguments.format.empty() ? was_given_npy : arguments.format == "npy";
  const auto save = [&](const fs::path& stem, const Value& value, const std::string& name) {
    const bool as_npy = wants_npy && value.is_tensor();
    fs::path path = concat(stem.string(), as_npy ? ".npy" : ".pb");
    // An earlier run's file of the other kind would be taken for this one's.
    fs::remove(concat(stem.string(), as_npy ? ".pb" : ".npy"));
    write_value_file(path, value, name);
    return path;
  };

  RunOptions options{.bounds = false, .threads = arguments.threads};
  if (options.threads == 0) options.threads = static_cast<int>(std::thread::hardware_concurrency());
  if (arguments.save_intermediates) {
    options.on_node = [&](const Call& call, const Values& outputs) {
      for (size_t i = 0; i < outputs.size() && call.depth() == 0; ++i) {
        if (!call.wants_output(i)) continue;
        const std::string& name = call.node().outputs[i];
        save(arguments.out / "intermediates" / safe_file_name(name), outputs[i], name);
      }
    };
  }
  const RunResult result = run_reference(model, std::move(inputs), options);

  std::vector<Strings> rows = {{"output", "value", "file", ""}};
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const std::string& name = model.graph.outputs[i].name;
    const fs::path path = save(arguments.out / concat("output_", i), result.outputs[i], name);
    rows.push_back({printable(name), describe(result.outputs[i]), printable(path.string()),
                    result.outputs[i].any_tensor(&Tensor::is_random) ? "one random draw" : ""});
  }
  print(format_table(rows, "llll"));
  for (const Ambiguity* ambiguity : result.ambiguities) {
    print(concat("note: the spec is ambiguous here; another reading is that ",
                 ambiguity->other_reading, "\n"));
  }
  return kExitAsExpected;
}

}  // namespace conformance

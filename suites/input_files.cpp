#include "suites/input_files.h"

#include <algorithm>
#include <map>

#include "reference/core/require.h"
#include "reference/onnx_io/value_io.h"
#include "support/unknown_names.h"

namespace conformance {
namespace {

std::string describe_input(const ValueInfo& input) {
  std::string text = fmt::format("'{}' ({}", input.name, describe(input.type));
  if (!input.type.shape) return text + ")";
  Strings lengths;
  for (size_t axis = 0; axis < input.type.shape->size(); ++axis) {
    const int64_t length = (*input.type.shape)[axis];
    const std::string& symbol = input.type.symbols[axis];
    lengths.push_back(length >= 0 ? fmt::to_string(length) : (symbol.empty() ? "?" : symbol));
  }
  return fmt::format("{} of shape [{}])", text, join(lengths, ", "));
}

// A name may hold '=' itself, so the model's names decide where it ends.
std::map<std::string, fs::path> files_by_name(const Strings& assignments, const Graph& graph) {
  Strings names = mapped(graph.inputs, &ValueInfo::name);
  for (const Initializer& initializer : graph.initializers) {
    if (initializer.is_default_input) names.push_back(initializer.name);
  }
  std::map<std::string, fs::path> files;
  for (const std::string& assignment : assignments) {
    const size_t sign = assignment.find('=');
    require<UsageError>(sign != std::string::npos, "--input takes NAME=FILE, not '{}'", assignment);
    const auto name = std::ranges::find_if(
        names, [&](const std::string& known) { return assignment.starts_with(known + "="); });
    if (name == names.end()) {
      throw UsageError(unknown_name_message("input", assignment.substr(0, sign), names));
    }
    require<UsageError>(files.emplace(*name, assignment.substr(name->size() + 1)).second,
                        "the input '{}' is given twice", *name);
  }
  return files;
}

}  // namespace

Values read_inputs(const Strings& assignments, Graph& graph, const InputMaker& make) {
  const std::map<std::string, fs::path> files = files_by_name(assignments, graph);
  for (Initializer& initializer : graph.initializers) {
    const auto file = files.find(initializer.name);
    if (file == files.end()) continue;
    const Type type = Type::of_tensor(initializer.tensor.dtype());
    const Value value = read_value_file(file->second, type);
    const std::string violation = type_violation(value, type);
    require(violation.empty(), "input '{}': {}", initializer.name, violation);
    initializer.tensor = value.tensor();
  }
  Values inputs;
  for (const ValueInfo& input : graph.inputs) {
    const auto file = files.find(input.name);
    inputs.push_back(file == files.end() ? Value{} : read_value_file(file->second, input.type));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueInfo& input = graph.inputs[i];
    if (inputs[i].is_none() && make) inputs[i] = make(input, inputs);
    require<UsageError>(!inputs[i].is_none(), "the input {} is missing; pass --input {}=FILE",
                        describe_input(input), input.name);
  }
  return inputs;
}

}  // namespace conformance

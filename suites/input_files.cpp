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

}  // namespace

Strings input_names(const Graph& graph) {
  Strings names = mapped(graph.inputs, &ValueInfo::name);
  for (const Initializer& initializer : graph.initializers) {
    if (initializer.is_default_input) names.push_back(initializer.name);
  }
  return names;
}

// A name may hold '=' itself, so the model's names decide where it ends.
InputReaders input_file_readers(const Strings& assignments, const Graph& graph) {
  const Strings names = input_names(graph);
  InputReaders readers;
  for (const std::string& assignment : assignments) {
    const size_t sign = assignment.find('=');
    require<UsageError>(sign != std::string::npos, "--input takes NAME=FILE, not '{}'", assignment);
    const auto name = std::ranges::find_if(
        names, [&](const std::string& known) { return assignment.starts_with(known + "="); });
    if (name == names.end()) {
      throw UsageError(unknown_name_message("input", assignment.substr(0, sign), names));
    }
    const fs::path file = assignment.substr(name->size() + 1);
    require<UsageError>(file.extension() != ".npz",
                        "--input takes a .npy or .pb file; pass {} to --inputs", file.string());
    const auto read = [file](const Type& declared) { return read_value_file(file, declared); };
    require<UsageError>(readers.emplace(*name, read).second, "the input '{}' is given twice",
                        *name);
  }
  return readers;
}

Values bind_inputs(const InputReaders& given, Graph& graph, const InputMaker& make) {
  for (Initializer& initializer : graph.initializers) {
    const auto reader = given.find(initializer.name);
    if (reader == given.end()) continue;
    const Type type = Type::of_tensor(initializer.tensor.dtype());
    const Value value = reader->second(type);
    const std::string violation = type_violation(value, type);
    require(violation.empty(), "input '{}': {}", initializer.name, violation);
    initializer.tensor = value.tensor();
  }
  Values inputs;
  for (const ValueInfo& input : graph.inputs) {
    const auto reader = given.find(input.name);
    inputs.push_back(reader == given.end() ? Value{} : reader->second(input.type));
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

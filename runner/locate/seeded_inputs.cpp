#include "runner/locate/seeded_inputs.h"

#include <algorithm>
#include <set>

#include "reference/core/require.h"
#include "suites/workloads/seeded.h"
#include "support/unknown_names.h"

namespace conformance {
namespace {

// "2x3"; empty if it is anything else.
Shape parse_lengths(std::string_view text) {
  Shape shape;
  for (const std::string_view length : split_at(text, 'x')) {
    if (shape.emplace_back(parse_number<int64_t>(length).value_or(-1)) < 0) return {};
  }
  return shape;
}

}  // namespace

SeededInputs::SeededInputs(const Graph& graph, const Strings& lengths, uint64_t seed)
    : graph_(graph), seed_(seed) {
  std::set<std::string> known;
  for (const ValueInfo& input : graph.inputs) {
    known.insert(input.name);
    known.insert(input.type.symbols.begin(), input.type.symbols.end());
  }
  known.erase("");
  for (const std::string& assignment : lengths) {
    const size_t sign = assignment.rfind('=');
    const std::string name = assignment.substr(0, sign);
    const Shape shape = parse_lengths(std::string_view(assignment).substr(sign + 1));
    const bool is_input = std::ranges::count(graph.inputs, name, &ValueInfo::name) > 0;
    require<UsageError>(
        sign != std::string::npos && (is_input ? !shape.empty() : shape.size() == 1),
        "--dim takes DIMENSION=N or INPUT=2x3x4, not '{}'", assignment);
    require<UsageError>(
        known.contains(name), "--dim: {}",
        unknown_name_message("dimension or input", name, {known.begin(), known.end()}));
    lengths_[name] = shape;
  }
}

int64_t SeededInputs::length_of(const std::string& symbol, const Values& others) const {
  if (symbol.empty()) return -1;
  if (const auto given = lengths_.find(symbol); given != lengths_.end()) return given->second[0];
  for (size_t i = 0; i < others.size(); ++i) {
    const Strings& symbols = graph_.inputs[i].type.symbols;
    const auto found = std::ranges::find(symbols, symbol);
    if (found != symbols.end() && others[i].is_tensor() &&
        others[i].tensor().rank() == std::ssize(symbols)) {
      return others[i].tensor().dim(found - symbols.begin());
    }
  }
  return -1;
}

Shape SeededInputs::shape_for(const ValueInfo& input, const Values& others) const {
  if (const auto given = lengths_.find(input.name); given != lengths_.end()) return given->second;
  const std::string whole = fmt::format("--dim {}=2x3x4", input.name);
  require<UsageError>(input.type.shape.has_value(),
                      "the input '{}' declares no shape; give one as in {}, or pass --input",
                      input.name, whole);
  Shape shape = *input.type.shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::string& symbol = input.type.symbols[axis];
    if (shape[axis] < 0) shape[axis] = length_of(symbol, others);
    require<UsageError>(
        shape[axis] >= 0,
        "axis {} of the input '{}' has no fixed length; give one as in {}, or pass --input", axis,
        input.name, symbol.empty() ? whole : fmt::format("--dim {}=2", symbol));
  }
  return shape;
}

Value SeededInputs::make(const ValueInfo& input, const Values& others) const {
  const DType dtype = input.type.dtype;
  const bool is_number = is_float(dtype) || is_integer(dtype) || dtype == DType::Bool;
  if (input.type.kind != ValueKind::Tensor || !is_number) return {};
  SeededTensors tensors(seed_, input.name);
  const Shape shape = shape_for(input, others);
  // 0 and 1 are valid as nearly any index, mask or token.
  return is_float(dtype) ? tensors.uniform(dtype, shape, -1, 1)
                         : tensors.uniform(dtype, shape, 0, 2);
}

}  // namespace conformance

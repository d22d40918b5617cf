#include "suites/seeded_inputs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "reference/core/require.h"
#include "suites/workloads/seeded.h"
#include "support/process/host.h"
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

bool is_drawable(const Type& type) {
  return type.kind == ValueKind::Tensor &&
         (is_float(type.dtype) || is_integer(type.dtype) || type.dtype == DType::Bool);
}

// Values are drawn as doubles, which hold every integer below 2^53.
bool can_be_drawn_as(DType dtype, double value) {
  if (is_float(dtype)) return std::isfinite(2 * value) && std::isfinite(round_to(dtype, value));
  return value == std::floor(value) && std::abs(value) < 0x1p52 &&
         value >= static_cast<double>(lowest_integer(dtype)) &&
         value <= static_cast<double>(highest_integer(dtype));
}

}  // namespace

SeededInputs::SeededInputs(const Graph& graph, const InputOptions& options)
    : graph_(graph), seed_(options.seed.value_or(0)) {
  std::set<std::string> known;
  for (const ValueInfo& input : graph.inputs) {
    known.insert(input.name);
    known.insert(input.type.symbols.begin(), input.type.symbols.end());
  }
  known.erase("");
  for (const std::string& assignment : options.lengths) {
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
  for (const std::string& assignment : options.ranges) add_range(assignment);
}

void SeededInputs::add_range(const std::string& assignment) {
  const size_t sign = assignment.rfind('=');
  const std::string name = assignment.substr(0, sign);
  const std::vector<double> ends =
      mapped(split_at(std::string_view(assignment).substr(sign + 1), ':'),
             [](std::string_view end) { return parse_number<double>(end).value_or(NAN); });
  require<UsageError>(sign != std::string::npos && ends.size() == 2 && ends[0] <= ends[1],
                      "--range takes INPUT=LOW:HIGH with LOW at most HIGH, not '{}'", assignment);
  const auto input = std::ranges::find(graph_.inputs, name, &ValueInfo::name);
  require<UsageError>(input != graph_.inputs.end(), "--range: {}",
                      unknown_name_message("input", name, mapped(graph_.inputs, &ValueInfo::name)));
  for (const double end : ends) {
    require<UsageError>(is_drawable(input->type) && can_be_drawn_as(input->type.dtype, end),
                        "--range: {} cannot be drawn for the input '{}', which is {}",
                        number_text(end), name, describe(input->type));
  }
  ranges_[name] = {ends[0], ends[1]};
}

Strings SeededInputs::ranged_inputs() const {
  return mapped(ranges_, [](const auto& range) { return range.first; });
}

std::set<std::string> SeededInputs::overruled_lengths(const Values& inputs) const {
  std::set<std::string> names;
  const auto compare = [&](const std::string& name, const Shape& actual) {
    const auto given = lengths_.find(name);
    if (given != lengths_.end() && given->second != actual) names.insert(name);
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].is_tensor()) continue;
    const ValueInfo& input = graph_.inputs[i];
    const Shape& shape = inputs[i].tensor().shape();
    compare(input.name, shape);
    for (size_t axis = 0; axis < input.type.symbols.size(); ++axis) {
      compare(input.type.symbols[axis], {shape[axis]});
    }
  }
  return names;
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
  Strings remedies;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::string& symbol = input.type.symbols[axis];
    if (shape[axis] < 0) shape[axis] = length_of(symbol, others);
    if (shape[axis] >= 0) continue;
    require<UsageError>(
        !symbol.empty(),
        "axis {} of the input '{}' has no fixed length; give one as in {}, or pass --input", axis,
        input.name, whole);
    const std::string remedy = "--dim " + shell_quote(symbol + "=2");
    if (std::ranges::count(remedies, remedy) == 0) remedies.push_back(remedy);
  }
  require<UsageError>(remedies.empty(),
                      "the input '{}' has no fixed shape; give one as in {}, or pass --inputs "
                      "FILE.npz or --input NAME=FILE",
                      input.name, join(remedies, " "));
  return shape;
}

Value SeededInputs::make(const ValueInfo& input, const Values& others) const {
  const DType dtype = input.type.dtype;
  if (!is_drawable(input.type)) return {};
  SeededTensors tensors(seed_, input.name);
  const Shape shape = shape_for(input, others);
  // 0 and 1 are valid as nearly any index, mask or token.
  Range range{is_float(dtype) ? -1.0 : 0.0, 1};
  if (const auto given = ranges_.find(input.name); given != ranges_.end()) range = given->second;
  return tensors.uniform(dtype, shape, range.low, range.high + (is_float(dtype) ? 0 : 1));
}

}  // namespace conformance

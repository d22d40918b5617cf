#include "runner/compare/output_forms.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "reference/exec/interpreter.h"
#include "reference/geometry/axes.h"
#include "reference/node_traits.h"
#include "support/text.h"

namespace conformance {
namespace {

// The positions of a map's entries by key, since their order means nothing.
std::map<std::string, size_t> positions_by_key(const Value& map) {
  const Tensor& keys = map.keys();
  std::map<std::string, size_t> positions;
  for (int64_t i = 0; i < keys.size(); ++i) {
    positions[keys.dtype() == DType::String ? keys.string(i) : fmt::to_string(keys.integer(i))] = i;
  }
  return positions;
}

void add_tensors(const std::string& name, const Value& value,
                 std::map<std::string, Tensor>& tensors) {
  if (value.is_tensor()) {
    tensors[name] = value.tensor().components();
  } else if (!value.is_none()) {
    for (const auto& [label, item] : labelled_items(value))
      add_tensors(name + label, item, tensors);
  }
}

// The offsets of a lane, by rising value.
std::vector<int64_t> ranked_offsets(const Tensor& keys, const AxisView& view, int64_t lane) {
  std::vector<int64_t> offsets(view.length);
  for (int64_t i = 0; i < view.length; ++i) offsets[i] = view.offset(lane, i);
  std::ranges::stable_sort(offsets, {}, [&](int64_t offset) {
    const double key = keys.number(offset);
    const int64_t digits = is_integer(keys.dtype()) ? keys.integer(offset) : 0;
    return std::tuple(std::isnan(key), std::isnan(key) ? 0 : key, digits);
  });
  return offsets;
}

// Moves the elements of `x` as it would take to give `keys` the order of `like`.
Tensor reordered(const Tensor& x, const Tensor& keys, const Tensor& like, int64_t axis) {
  if (x.size() == 0) return x;
  const AxisView view = view_along(x.shape(), axis);
  TensorBuilder result(x.dtype(), x.shape());
  for (int64_t lane = 0; lane < view.lane_count(); ++lane) {
    const std::vector<int64_t> from = ranked_offsets(keys, view, lane);
    const std::vector<int64_t> to = ranked_offsets(like, view, lane);
    for (int64_t i = 0; i < view.length; ++i) result.copy(to[i], x, from[i]);
  }
  return std::move(result).finish();
}

}  // namespace

bool have_same_structure(const Value& a, const Value& b) {
  if (a.kind() != b.kind() || a.is_none()) return false;
  if (a.is_tensor()) {
    return a.tensor().dtype() == b.tensor().dtype() && a.tensor().shape() == b.tensor().shape();
  }
  if (a.items().size() != b.items().size()) return false;
  const auto key = [](const auto& entry) { return entry.first; };
  return a.kind() != ValueKind::Map ||
         (a.keys().dtype() == b.keys().dtype() &&
          std::ranges::equal(positions_by_key(a), positions_by_key(b), {}, key, key));
}

std::vector<std::pair<std::string, Value>> labelled_items(const Value& container) {
  std::vector<std::pair<std::string, Value>> items;
  if (container.kind() == ValueKind::Map) {
    for (const auto& [key, position] : positions_by_key(container)) {
      items.emplace_back(fmt::format("[{}]", key), container.items()[position]);
    }
    return items;
  }
  const bool is_optional = container.kind() == ValueKind::Optional;
  for (const Value& item : container.items()) {
    items.emplace_back(is_optional ? "" : fmt::format("[{}]", items.size()), item);
  }
  return items;
}

std::map<std::string, Tensor> tensors_by_name(const Graph& graph, const Values& outputs) {
  std::map<std::string, Tensor> tensors;
  for (size_t i = 0; i < outputs.size(); ++i)
    add_tensors(graph.outputs[i].name, outputs[i], tensors);
  return tensors;
}

std::string declaration_violation(const Graph& graph, const Values& inputs, size_t output,
                                  const Value& value) {
  const Type& declared = graph.outputs[output].type;
  if (std::string why = type_violation(value, declared); !why.empty()) return why;
  const std::map<std::string_view, int64_t> lengths = symbolic_lengths(graph, inputs);
  for (size_t axis = 0; axis < declared.symbols.size(); ++axis) {
    const auto known = lengths.find(declared.symbols[axis]);
    if (known == lengths.end() || known->second == value.tensor().shape()[axis]) continue;
    return fmt::format(
        "it is {}, but the model declares axis {} as '{}', which is {} in the inputs",
        describe(value), axis, known->first, known->second);
  }
  return {};
}

Values in_order_of(const Graph& graph, Values outputs, const Values& like) {
  for (const Node& node : graph.nodes) {
    if (!has_unordered_outputs(node)) continue;
    std::vector<size_t> positions;  // among the graph's outputs
    for (const std::string& name : node.outputs) {
      for (size_t i = 0; i < outputs.size(); ++i) {
        const bool is_comparable =
            outputs[i].is_tensor() && have_same_structure(outputs[i], like[i]);
        if (graph.outputs[i].name == name && is_comparable) positions.push_back(i);
      }
    }
    if (positions.empty()) continue;
    // The indices if they are there, since no rounding changes their order.
    const Tensor keys = outputs[positions.back()].tensor();
    const int64_t axis = node.attribute("axis")->integers.at(0);
    for (const size_t i : positions) {
      if (outputs[i].tensor().shape() != keys.shape()) continue;
      outputs[i] = reordered(outputs[i].tensor(), keys, like[positions.back()].tensor(), axis);
    }
  }
  return outputs;
}

}  // namespace conformance

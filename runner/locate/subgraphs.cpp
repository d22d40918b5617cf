#include "runner/locate/subgraphs.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "reference/core/require.h"
#include "reference/reference.h"
#include "suites/generated.h"

namespace conformance {
namespace {

using Names = Strings;

void add_once(const std::string& name, Names& names) {
  if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
}

void add_outer_names(const Graph& graph, Names& names) {
  std::set<std::string> own;
  for (const ValueInfo& input : graph.inputs) own.insert(input.name);
  for (const Initializer& initializer : graph.initializers) own.insert(initializer.name);
  for (const Node& node : graph.nodes) {
    for (const std::string& name : names_read_by(node)) {
      if (!own.contains(name)) add_once(name, names);
    }
    own.insert(node.outputs.begin(), node.outputs.end());
  }
  for (const ValueInfo& output : graph.outputs) {
    if (!own.contains(output.name)) add_once(output.name, names);
  }
}

bool has_fixed_shape(const ValueInfo& info) {
  const Type& type = info.type;
  return type.kind != ValueKind::Tensor || (type.shape && std::ranges::count(*type.shape, -1) == 0);
}

}  // namespace

Names names_read_by(const Node& node) {
  Names names;
  for (const std::string& name : node.inputs) add_once(name, names);
  for (const Attribute& attribute : node.attributes) {
    if (attribute.graph) add_outer_names(*attribute.graph, names);
  }
  return names;
}

Value as_data(const Value& value) {
  return value.map_tensors([](const Tensor& tensor) {
    if (!tensor.is_random()) return tensor.without_errors();
    TensorBuilder copy(tensor.dtype(), tensor.shape());
    copy.copy(0, tensor, 0, tensor.size());
    return std::move(copy).finish().without_errors();
  });
}

Type declared_type(const Value& value, bool with_lengths) {
  Type type = value.type();
  if (!value.is_tensor()) return type;
  type.shape = with_lengths ? value.tensor().shape() : Shape(value.tensor().rank(), -1);
  type.symbols.resize(type.shape->size());
  return type;
}

bool declares_output_lengths(const Graph& graph) {
  return std::ranges::all_of(graph.outputs, has_fixed_shape);
}

NodeSet fewest_nodes(NodeSet nodes, const std::function<bool(const NodeSet&)>& holds) {
  for (size_t chunk = (nodes.size() + 1) / 2; nodes.size() > 1; chunk = (chunk + 1) / 2) {
    const size_t before = nodes.size();
    // From the back, so that of two faults the earlier one stays.
    for (size_t end = before; end > 0; end -= std::min(chunk, end)) {
      NodeSet rest = nodes;
      rest.erase(rest.begin() + (end - std::min(chunk, end)), rest.begin() + end);
      if (!rest.empty() && holds(rest)) nodes = std::move(rest);
    }
    if (chunk == 1 && nodes.size() == before) break;
  }
  return nodes;
}

Subgraphs::Subgraphs(const Case& whole, RunOptions options)
    : model_(whole.model), obstacles_(whole.model.graph.nodes.size()) {
  const Graph& graph = model_.graph;
  for (const Initializer& initializer : graph.initializers) {
    values_[initializer.name] = initializer.tensor;
    constants_.insert(initializer.name);
  }
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    values_[graph.inputs[i].name] = whole.data_sets[0].inputs[i];
  }
  options.bounds = false;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const std::string& name : names_read_by(graph.nodes[i])) readers_[name].push_back(i);
    try {
      trace(i, options);
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      obstacles_[i] = error.what();
    }
  }
}

void Subgraphs::trace(size_t position, const RunOptions& options) {
  const Node& node = model_.graph.nodes[position];
  Model alone{.graph = {.nodes = {node}}, .opset = model_.opset};
  Values inputs;
  for (const std::string& name : names_read_by(node)) {
    require<Unsupported>(values_.contains(name), "it follows a node that the reference cannot run");
    inputs.push_back(values_.at(name));
    alone.graph.inputs.push_back({name, inputs.back().type()});
  }
  require<Unsupported>(node.schema != nullptr || node.function,
                       "the reference has no {} in opset {}{}{}", node.op, node.opset,
                       node.domain.empty() ? "" : " of ", node.domain);
  for (const std::string& name : node.outputs) {
    if (!name.empty()) alone.graph.outputs.push_back({name, {}});
  }
  const Values outputs = run_reference(alone, std::move(inputs), options).outputs;
  const bool are_constant = gives_constants(node, outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = alone.graph.outputs[i].name;
    values_[name] = as_data(outputs[i]);
    producers_[name] = position;
    if (are_constant) constants_.insert(name);
  }
}

// Whether an optimiser could fold the node.
bool Subgraphs::gives_constants(const Node& node, const Values& outputs) const {
  for (const Value& output : outputs) {
    if (!output.is_tensor() || output.tensor().is_random()) return false;
  }
  if (node.is("Shape") || node.is("Size")) {
    if (std::ranges::all_of(model_.graph.inputs, has_fixed_shape)) return true;
  }
  return std::ranges::all_of(names_read_by(node),
                             [&](const std::string& name) { return constants_.contains(name); });
}

NodeSet Subgraphs::all_nodes() const {
  NodeSet nodes(obstacles_.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

Value Subgraphs::value(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? Value{} : found->second;
}

NodeSet Subgraphs::with_ancestors(size_t node, int depth) const {
  std::set<size_t> found = {node};
  NodeSet frontier = {node};
  for (int step = 0; step < depth; ++step) {
    for (const size_t reader : std::exchange(frontier, {})) {
      for (const std::string& name : names_read_by(model_.graph.nodes[reader])) {
        const auto producer = producers_.find(name);
        if (producer != producers_.end() && found.insert(producer->second).second) {
          frontier.push_back(producer->second);
        }
      }
    }
  }
  return {found.begin(), found.end()};
}

// A value that nothing reads counts too: it would otherwise go unjudged.
bool Subgraphs::is_read_outside(const std::string& name, const NodeSet& nodes) const {
  const auto readers = readers_.find(name);
  return readers == readers_.end() ||
         std::ranges::count(model_.graph.outputs, name, &ValueInfo::name) > 0 ||
         !std::ranges::all_of(readers->second, [&](size_t reader) {
           return std::ranges::binary_search(nodes, reader);
         });
}

Case Subgraphs::cut(const NodeSet& nodes) const {
  const std::vector<ValueInfo>& fed = model_.graph.inputs;
  const bool with_lengths = declares_output_lengths(model_.graph);
  Graph graph;
  Values inputs;
  std::set<std::string> defined;
  for (const size_t position : nodes) {
    require<Unsupported>(obstacles_[position].empty(), "{}", obstacles_[position]);
    const Node& node = graph.nodes.emplace_back(model_.graph.nodes[position]);
    for (const std::string& name : names_read_by(node)) {
      if (!defined.insert(name).second) continue;
      const Value& value = values_.at(name);
      if (constants_.contains(name)) {
        graph.initializers.push_back({name, value.tensor()});
        continue;
      }
      const auto original = std::ranges::find(fed, name, &ValueInfo::name);
      graph.inputs.push_back({name, original != fed.end() ? original->type : declared_type(value)});
      inputs.push_back(value);
    }
    for (const std::string& name : node.outputs) {
      defined.insert(name);
      if (name.empty() || !is_read_outside(name, nodes)) continue;
      graph.outputs.push_back({name, declared_type(values_.at(name), with_lengths)});
    }
  }
  return case_from_graph(graph, model_.opset, std::move(inputs));
}

}  // namespace conformance

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "reference/core/limits.h"
#include "reference/ops/training/derivatives.h"
#include "reference/ops/training/training.h"

namespace conformance {
namespace {

using Names = std::vector<std::string>;

// The nodes that compute `y` from the variables. Every value that they touch is an output.
Graph graph_between(const Call& call, const Names& variables, const std::string& y) {
  const std::set<std::string> given(variables.begin(), variables.end());
  require(given.size() == variables.size() && !given.contains(""),
          "the names in xs and zs must be distinct");
  Graph graph;
  std::set<std::string> needed{y};
  for (const Node& node : std::views::reverse(call.enclosing_graph().nodes)) {
    const auto is_wanted = [&](const std::string& name) {
      return !name.empty() && needed.contains(name) && !given.contains(name);
    };
    if (std::ranges::none_of(node.outputs, is_wanted)) continue;
    // These read values that their inputs do not name.
    require<Unsupported>(
        node.op != "Gradient" &&
            std::ranges::none_of(node.attributes, [](const Attribute& a) { return !!a.graph; }),
        "there is no derivative of {}", describe(node));
    graph.nodes.push_back(node);
    for (std::string& output : graph.nodes.back().outputs) {
      if (given.contains(output)) output += "/replaced";
    }
    needed.insert(node.inputs.begin(), node.inputs.end());
  }
  std::ranges::reverse(graph.nodes);
  needed.erase("");
  needed.insert(variables.begin(), variables.end());
  for (const std::string& name : variables) graph.inputs.push_back({name, {}});
  for (const std::string& name : needed) graph.outputs.push_back({name, {}});
  return graph;
}

// Reverse-mode differentiation.
class Tape {
 public:
  Tape(const Call& call, const Graph& graph, const Names& xs) : call_(call), graph_(graph) {
    const Values results = call.run(graph, call.values());
    for (size_t i = 0; i < results.size(); ++i) {
      values_[graph.outputs[i].name] = results[i];
      if (results[i].any_tensor(&Tensor::is_random)) call.mark_random();
    }
    for (const std::string& x : xs) {
      require(is_float(values_[x].tensor().dtype()), "'{}' in xs must be a floating tensor", x);
      track(x);
    }
    for (const Node& node : graph.nodes) {
      if (std::ranges::none_of(node.inputs, [&](auto& name) { return adjoints_.contains(name); })) {
        continue;
      }
      for (const std::string& output : node.outputs) track(output);
    }
  }

  void propagate_from(const std::string& y) {
    require(is_float(values_[y].tensor().dtype()), "y must be a floating tensor");
    if (!adjoints_.contains(y)) return;
    for (Sum& element : adjoints_[y]) element.add(1);
    for (const Node& node : std::views::reverse(graph_.nodes)) {
      for (int64_t k = 0; k < std::ssize(node.outputs); ++k) {
        if (adjoints_.contains(node.outputs[k])) step_back(node, k);
      }
    }
  }

  Tensor gradient_of(const std::string& name) const {
    const Tensor& value = values_.at(name).tensor();
    const Precision precision = info(value.dtype()).precision;
    const Adjoint& adjoint = adjoints_.at(name);
    TensorBuilder gradient(value.dtype(), value.shape());
    for (int64_t i = 0; i < gradient.size(); ++i) {
      const Real total = adjoint[i].total();
      gradient.set(i, total.error == 0 ? rounded(total, precision) : total);
    }
    return std::move(gradient).finish();
  }

 private:
  // Integers and bools, such as shapes, pass no gradient on.
  void track(const std::string& name) {
    const auto found = values_.find(name);
    if (name.empty() || found == values_.end()) return;
    if (!found->second.is_tensor()) {
      adjoints_[name];  // no rule covers a container, so its node will be refused by name
      return;
    }
    const Tensor& value = found->second.tensor();
    if (!is_float(value.dtype())) return;
    require_within("tensor_bytes", value.size() <= limits().tensor_bytes / int64_t{sizeof(Sum)},
                   "the gradient of '{}' is above the limit", name);
    adjoints_[name].resize(value.size(), Sum(info(value.dtype()).precision));
  }

  void step_back(const Node& node, int64_t output) {
    const DerivativeRule rule = derivative_rule(node);
    Values inputs;
    std::vector<Adjoint*> adjoints;
    for (const std::string& name : node.inputs) {
      inputs.push_back(name.empty() ? Value{} : values_.at(name));
      adjoints.push_back(adjoints_.contains(name) ? &adjoints_[name] : nullptr);
    }
    const std::string& y = node.outputs[output];
    require<Unsupported>(values_.at(y).is_tensor(), "there is no derivative of a container");
    rule({call_, node, inputs, adjoints, output, values_.at(y).tensor(), gradient_of(y)});
  }

  const Call& call_;
  const Graph& graph_;
  std::map<std::string, Value> values_;
  std::map<std::string, Adjoint> adjoints_;  // of the values that depend on xs
};

// The rules trust that a value is what its node made from that node's inputs.
void require_single_assignment(const Graph& graph) {
  std::set<std::string> seen;
  for (const ValueInfo& input : graph.inputs) seen.insert(input.name);
  for (const Node& node : graph.nodes) {
    seen.insert(node.inputs.begin(), node.inputs.end());
    for (const std::string& name : node.outputs) {
      require(name.empty() || seen.insert(name).second, "'{}' is assigned twice", name);
    }
  }
}

}  // namespace

Outputs gradient(const Call& call) {
  const Names& xs = call.texts("xs");
  Names variables = xs;
  if (call.has("zs")) {
    variables.insert(variables.end(), call.texts("zs").begin(), call.texts("zs").end());
  }
  require(std::ssize(variables) == call.input_count(),
          "there must be one input for each name in xs and zs");
  require(call.output_count() <= std::ssize(xs), "there are more outputs than names in xs");

  const Graph graph = graph_between(call, variables, call.text("y"));
  require_single_assignment(graph);
  Tape tape(call, graph, xs);
  tape.propagate_from(call.text("y"));
  Outputs gradients;
  for (const std::string& x : xs) gradients.emplace_back(tape.gradient_of(x));
  return gradients;
}

}  // namespace conformance

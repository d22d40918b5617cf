#include "runner/diagnose/folding.h"

#include <algorithm>
#include <cmath>

#include "support/text.h"

namespace conformance {
namespace {

class Folding {
 public:
  explicit Folding(Graph& graph) : graph_(graph) {}

  bool fold(Node& conv, Node& norm) {
    const auto is_constant = [&](const std::string& name) { return constant(name) != nullptr; };
    if (!std::all_of(conv.inputs.begin() + 1, conv.inputs.end(), is_constant) ||
        !std::all_of(norm.inputs.begin() + 1, norm.inputs.end(), is_constant)) {
      return false;
    }
    const double epsilon = norm.attribute("epsilon")->numbers.at(0);
    std::vector<double> factors = constant(norm.inputs[1])->numbers();
    for (size_t map = 0; map < factors.size(); ++map) {
      factors[map] /= std::sqrt(constant(norm.inputs[4])->number(map) + epsilon);
    }
    const auto scaled = [&](double value, size_t map) { return value * factors[map]; };
    for (size_t i = 1; i < conv.inputs.size(); ++i) change(conv.inputs[i], factors.size(), scaled);
    change(norm.inputs[1], factors.size(), [](double, size_t) { return 1; });
    change(norm.inputs[3], factors.size(), scaled);
    change(norm.inputs[4], factors.size(), [&](double, size_t) { return 1 - epsilon; });
    return true;
  }

 private:
  const Tensor* constant(const std::string& name) const {
    const auto found = std::ranges::find(graph_.initializers, name, &Initializer::name);
    return found != graph_.initializers.end() ? &found->tensor : nullptr;
  }

  // Under a new name, since other nodes may read the constant too.
  void change(std::string& name, size_t maps, const std::function<double(double, size_t)>& rule) {
    const Tensor old = *constant(name);
    std::vector<double> values = old.numbers();
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = rule(values[i], i * maps / values.size());
    name = fmt::format("conformance.folded/{}", graph_.initializers.size());
    graph_.initializers.push_back({name, Tensor::of_numbers(old.dtype(), old.shape(), values)});
  }

  Graph& graph_;
};

}  // namespace

std::optional<Model> with_batch_norms_folded(const Model& model) {
  Model copy = model;
  Graph& graph = copy.graph;
  bool has_folded = false;
  for (Node& norm : graph.nodes) {
    if (!norm.is("BatchNormalization")) continue;
    const std::string between = norm.inputs[0];
    const auto gives = [&](const Node& node) {
      return node.is("Conv") && node.outputs[0] == between;
    };
    const auto reads = [&](const Node& node) {
      return std::ranges::count(node.inputs, between) > 0;
    };
    const auto conv = std::ranges::find_if(graph.nodes, gives);
    if (conv == graph.nodes.end() || std::ranges::count_if(graph.nodes, reads) > 1) continue;
    has_folded = Folding(graph).fold(*conv, norm) || has_folded;
  }
  return has_folded ? std::optional(std::move(copy)) : std::nullopt;
}

}  // namespace conformance

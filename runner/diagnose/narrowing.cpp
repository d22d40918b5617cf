#include "runner/diagnose/narrowing.h"

#include <algorithm>

#include "reference/node_traits.h"
#include "reference/reference.h"
#include "support/text.h"

namespace conformance {
namespace {

constexpr std::string_view kDomain = "conformance.diagnose";
constexpr std::string_view kOperator = "Narrow";

Outputs narrow(const Call& call) {
  const NarrowFormat& format = kNarrowFormats[call.integer("format")];
  const Value& input = call.value(0);
  if (!input.is_tensor() || input.tensor().dtype() != format.stands_in_for) return {input};
  const bool truncates = call.flag("truncates");
  std::vector<double> values = input.tensor().numbers();
  for (double& value : values) value = format.round(value, truncates);
  return {Tensor::of_numbers(format.stands_in_for, input.tensor().shape(), values)};
}

}  // namespace

bool is_dot_product(const Node& node) { return traits_of(node).is_dot_product; }

Model narrowed(const Model& model, const Narrowing& narrowing) {
  const std::vector<Attribute> attributes = {
      {.name = "format", .integers = {narrowing.format - kNarrowFormats}},
      {.name = "truncates", .integers = {narrowing.truncates ? 1 : 0}}};
  Model copy = model;
  std::vector<Node>& nodes = copy.graph.nodes;
  nodes.clear();
  for (Node node : model.graph.nodes) {
    size_t count = node.inputs.size();
    if (narrowing.scope == Narrowing::Scope::Factors) {
      count = is_dot_product(node) ? std::min<size_t>(count, 2) : 0;
    }
    for (size_t i = 0; i < count; ++i) {
      if (node.inputs[i].empty()) continue;
      const std::string name = fmt::format("{}/{}", kDomain, nodes.size());
      nodes.push_back({.op = std::string(kOperator),
                       .domain = std::string(kDomain),
                       .inputs = {node.inputs[i]},
                       .outputs = {name},
                       .attributes = attributes});
      node.inputs[i] = name;
    }
    nodes.push_back(std::move(node));
  }
  return copy;
}

const Registry& narrowing_registry() {
  static const Registry registry = [] {
    Registry extended = builtin_registry();
    extended.add(kDomain, kOperator, {0}, narrow);
    return extended;
  }();
  return registry;
}

}  // namespace conformance

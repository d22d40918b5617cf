#include "reference/core/graph.h"

#include <algorithm>

#include "reference/core/schema.h"
#include "support/text.h"

namespace conformance {
namespace {

const Attribute* find(const std::vector<Attribute>& attributes, std::string_view name) {
  const auto found = std::ranges::find(attributes, name, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

}  // namespace

const Attribute* Node::attribute(std::string_view attribute_name) const {
  const Attribute* written = find(attributes, attribute_name);
  return written != nullptr || schema == nullptr ? written : find(schema->defaults, attribute_name);
}

std::string describe(const Node& node) {
  const std::string op = node.version > 0 ? fmt::format("{}-{}", node.op, node.version) : node.op;
  if (!node.name.empty()) return fmt::format("node '{}' ({})", node.name, op);
  return fmt::format("the node for '{}' ({})", node.outputs.empty() ? "" : node.outputs[0], op);
}

void for_each_node(const Graph& graph, const std::function<void(const Node&)>& visit) {
  for (const Node& node : graph.nodes) {
    visit(node);
    if (node.function) for_each_node(*node.function, visit);
    for (const Attribute& attribute : node.attributes) {
      if (attribute.graph) for_each_node(*attribute.graph, visit);
    }
  }
}

}  // namespace conformance

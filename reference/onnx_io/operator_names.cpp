#include "reference/onnx_io/operator_names.h"

#include <optional>
#include <set>

#include "reference/onnx_io/schemas.h"

namespace conformance {
namespace {

// No two of ONNX's domains share a name.
std::optional<std::string_view> onnx_domain_of(std::string_view op) {
  for (const std::string_view domain :
       {kDefaultDomain, kMlDomain, kPreviewDomain, kTrainingDomain}) {
    if (find_schema(domain, op, latest_opset(domain)) != nullptr) return domain;
  }
  return std::nullopt;
}

std::string qualified_name(std::string_view domain, std::string_view op) {
  return fmt::format("{}.{}", domain.empty() ? "ai.onnx" : domain, op);
}

std::string shortest_name(const Node& node) {
  const bool is_plain =
      node.schema != nullptr || onnx_domain_of(node.op).value_or(node.domain) == node.domain;
  return is_plain ? node.op : qualified_name(node.domain, node.op);
}

}  // namespace

Strings operators_of(const Model& model) {
  std::set<std::string> names;
  for_each_node(model.graph, [&](const Node& node) { names.insert(shortest_name(node)); });
  return {names.begin(), names.end()};
}

Strings operator_spellings(const Model& model) {
  std::set<std::string> names;
  for_each_node(model.graph, [&](const Node& node) {
    names.insert({shortest_name(node), qualified_name(node.domain, node.op)});
  });
  return {names.begin(), names.end()};
}

Strings operator_spellings(const Strings& onnx_operators) {
  Strings names = onnx_operators;
  for (const std::string& op : onnx_operators)
    names.push_back(qualified_name(onnx_domain_of(op).value(), op));
  return names;
}

}  // namespace conformance

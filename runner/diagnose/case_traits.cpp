#include "runner/diagnose/case_traits.h"

#include <set>

#include "reference/core/schema.h"
#include "reports/results/findings.h"
#include "support/text.h"

namespace conformance {
namespace {

// An Attribute does not say whether it is a list of one.
bool is_list(std::string_view name) {
  for (const std::string_view list : {"axes", "dilations", "ends", "output_padding", "pads", "perm",
                                      "split", "starts", "strides"}) {
    if (name == list) return true;
  }
  return name.ends_with("shape");
}

// One that nodes give different values is left out.
StringMap attributes_of(const Graph& graph) {
  StringMap attributes;
  std::set<std::string> contested;
  for (const Node& node : graph.nodes) {
    for (const Attribute* attribute : attributes_in_force(node)) {
      const std::string text = setting_text(setting_of(*attribute));
      if (attributes.emplace(attribute->name, text).first->second != text || text.empty()) {
        contested.insert(attribute->name);
      }
    }
  }
  for (const std::string& name : contested) attributes.erase(name);
  return attributes;
}

}  // namespace

std::vector<const Attribute*> attributes_in_force(const Node& node) {
  std::vector<const Attribute*> attributes;
  attributes.reserve(node.attributes.size());
  for (const Attribute& written : node.attributes) attributes.push_back(&written);
  if (node.schema == nullptr) return attributes;
  for (const Attribute& fallback : node.schema->defaults) {
    if (node.attribute(fallback.name) == &fallback) attributes.push_back(&fallback);
  }
  return attributes;
}

Setting setting_of(const Attribute& attribute) {
  constexpr size_t kLongestList = 16;
  const auto& [name, integers, numbers, strings, tensors, graph, type] = attribute;
  if (integers.size() + numbers.size() + strings.size() > kLongestList) return {};
  if (integers.size() == 1 && !is_list(name)) return integers[0];
  if (!integers.empty()) return integers;
  if (numbers.size() == 1) return numbers[0];
  Strings words = strings;
  for (const double number : numbers) words.push_back(setting_text(number));
  if (words.empty()) return {};
  return words.size() == 1 ? words[0] : fmt::format("[{}]", join(words, ", "));
}

void add_case_traits(const Case& test_case, Result& result) {
  if (!belongs_to_a_finding(result)) return;
  constexpr size_t kMostNodes = 8;
  const Graph& graph = test_case.model.graph;
  if (graph.nodes.size() <= kMostNodes) result.attributes = attributes_of(graph);

  result.size = std::ssize(graph.nodes);
  const auto count = [&](const Tensor& tensor) {
    if (result.input_type.empty()) result.input_type = name_of(tensor.dtype());
    result.size += tensor.size();
    return false;
  };
  for (const DataSet& data_set : test_case.data_sets) {
    for (const Value& input : data_set.inputs) input.any_tensor(count);
  }
  for (const Initializer& initializer : graph.initializers) count(initializer.tensor);
}

}  // namespace conformance

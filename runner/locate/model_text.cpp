#include "runner/locate/model_text.h"

#include <algorithm>

#include "support/text.h"

namespace conformance {
namespace {

constexpr int64_t kMostShown = 64;

std::string literal_text(const Tensor& tensor, int64_t offset) {
  const DType dtype = tensor.dtype();
  if (dtype == DType::String) return fmt::format("\"{}\"", tensor.string(offset));
  if (dtype == DType::Float64) return number_text(tensor.number(offset));
  if (is_float(dtype)) return number_text(static_cast<float>(tensor.number(offset)));
  if (dtype == DType::UInt64) return fmt::to_string(static_cast<uint64_t>(tensor.integer(offset)));
  return fmt::to_string(tensor.integer(offset));
}

std::string elements_text(const Tensor& tensor) {
  const Tensor parts = tensor.components();
  Strings words;
  for (int64_t i = 0; i < std::min(parts.size(), kMostShown); ++i) {
    words.push_back(literal_text(parts, i));
  }
  if (parts.size() > kMostShown) words.emplace_back("...");
  return fmt::format("{{{}}}", join(words, ", "));
}

std::string attribute_text(const Attribute& attribute) {
  Strings words;
  for (const int64_t value : attribute.integers) words.push_back(fmt::to_string(value));
  for (const double value : attribute.numbers)
    words.push_back(number_text(static_cast<float>(value)));
  for (const std::string& value : attribute.strings) words.push_back(fmt::format("\"{}\"", value));
  for (const Tensor& value : attribute.tensors) {
    words.push_back(fmt::format("{} {}", describe(value), elements_text(value)));
  }
  if (attribute.graph)
    words = {"a graph of " + counted(std::ssize(attribute.graph->nodes), "node")};
  if (attribute.type.kind != ValueKind::None) words = {describe(attribute.type)};
  if (std::ssize(words) > kMostShown) {
    words.resize(kMostShown);
    words.emplace_back("...");
  }
  return fmt::format("{} = {}", attribute.name,
                     words.size() == 1 ? words[0] : fmt::format("[{}]", join(words, ", ")));
}

}  // namespace

std::string node_text(const Node& node) {
  const Strings attributes = mapped(node.attributes, attribute_text);
  return fmt::format("{} = {}{}{}{} ({})", join(node.outputs, ", "), node.domain,
                     node.domain.empty() ? "" : ".", node.op,
                     attributes.empty() ? "" : fmt::format(" <{}>", join(attributes, ", ")),
                     join(node.inputs, ", "));
}

std::string value_text(const std::string& name, const Value& value) {
  if (value.is_tensor()) {
    return fmt::format("{} {} = {}", describe(value), name, elements_text(value.tensor()));
  }
  return fmt::format("{} is {}", name, describe(value));
}

}  // namespace conformance

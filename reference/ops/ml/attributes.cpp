#include "reference/ops/ml/attributes.h"

#include <algorithm>

namespace conformance {
namespace {

bool holds_values(const Call& call, std::string_view name) {
  if (!call.has(name)) return false;
  const Attribute& list = call.attribute(name);
  return list.integers.size() + list.numbers.size() + list.strings.size() + list.tensors.size() > 0;
}

std::string listed(std::initializer_list<std::string_view> names) {
  return join({names.begin(), names.end()}, ", ");
}

}  // namespace

Tensor list_attribute(const Call& call, std::string_view name) {
  const Attribute& list = call.attribute(name);
  if (!list.tensors.empty()) return list.tensors[0].reshaped({list.tensors[0].size()});
  if (!list.strings.empty()) return Tensor::of_strings({std::ssize(list.strings)}, list.strings);
  if (!list.numbers.empty()) {
    return Tensor::of_numbers(DType::Float32, {std::ssize(list.numbers)}, list.numbers);
  }
  return Tensor::of_integers(DType::Int64, {std::ssize(list.integers)}, list.integers);
}

Tensor one_list_of(const Call& call, std::initializer_list<std::string_view> names) {
  const auto is_set = [&](std::string_view name) { return holds_values(call, name); };
  require(std::ranges::count_if(names, is_set) == 1, "exactly one of {} must be set",
          listed(names));
  return list_attribute(call, *std::ranges::find_if(names, is_set));
}

std::vector<double> optional_numbers(const Call& call, std::string_view name) {
  const std::string tensor_name = fmt::format("{}_as_tensor", name);
  if (!holds_values(call, name) && !holds_values(call, tensor_name)) return {};
  return one_list_of(call, {name, tensor_name}).numbers();
}

int64_t choice_of(std::string_view name, std::string_view text,
                  std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    fail("{} must be one of {}, not '{}'", name, listed(choices), text);
  }
  return found - choices.begin();
}

int64_t choice_attribute(const Call& call, std::string_view name,
                         std::initializer_list<std::string_view> choices) {
  if (call.integers(name).empty()) return choice_of(name, call.text(name), choices);
  const int64_t position = call.integer(name);
  require(0 <= position && position < std::ssize(choices), "{} must lie in [0, {}], but is {}",
          name, choices.size() - 1, position);
  return position;
}

}  // namespace conformance

#include <cmath>
#include <utility>

#include "runner/reduce/shrinker.h"

namespace conformance {
namespace {

// Longer lists are data, such as the nodes of a tree.
constexpr size_t kLongestList = 16;

// These numbers name a type, an axis or an entry of a table. A smaller one is no simpler.
bool holds_names(std::string_view attribute) {
  const auto ends = [&](std::string_view end) { return attribute.ends_with(end); };
  return attribute == "to" || attribute == "perm" || attribute.starts_with("ax") || ends("type") ||
         ends("ids") || ends("indexes") || ends("int64s");
}

// Each is nearer to nothing than `attribute`, so that shrinking ends. The boldest come first.
std::vector<Attribute> simpler_forms(const Attribute& attribute) {
  std::vector<Attribute> forms;
  const std::vector<int64_t>& integers = attribute.integers;
  const bool is_name = holds_names(attribute.name);
  for (size_t i = 0; !is_name && integers.size() <= kLongestList && i < integers.size(); ++i) {
    const int64_t value = integers[i];
    if (value <= 0) continue;
    for (const int64_t smaller : {int64_t{0}, int64_t{1}, value / 2, value - 1}) {
      if (smaller < value) forms.emplace_back(attribute).integers[i] = smaller;
    }
  }
  const std::vector<double>& numbers = attribute.numbers;
  for (size_t i = 0; numbers.size() <= kLongestList && i < numbers.size(); ++i) {
    if (numbers[i] != 0 && numbers[i] != 1) forms.emplace_back(attribute).numbers[i] = 1;
    if (std::abs(numbers[i]) > 1 && std::trunc(numbers[i]) != numbers[i]) {
      forms.emplace_back(attribute).numbers[i] = std::trunc(numbers[i]);
    }
  }
  return forms;
}

bool offer_simpler(size_t node, size_t position, Shrinker& shrinker) {
  const Draft base = shrinker.draft();
  for (Attribute& form : simpler_forms(base.graph.nodes[node].attributes[position])) {
    Draft draft = base;
    draft.graph.nodes[node].attributes[position] = std::move(form);
    if (shrinker.offer(std::move(draft))) return true;
  }
  return false;
}

}  // namespace

void shrink_attributes(Shrinker& shrinker) {
  for (size_t node = 0; node < shrinker.draft().graph.nodes.size(); ++node) {
    for (size_t i = shrinker.draft().graph.nodes[node].attributes.size(); i-- > 0;) {
      Draft without = shrinker.draft();
      std::vector<Attribute>& attributes = without.graph.nodes[node].attributes;
      attributes.erase(attributes.begin() + i);
      bool goes_on = !shrinker.offer(std::move(without));
      while (goes_on) goes_on = offer_simpler(node, i, shrinker);
    }
  }
}

}  // namespace conformance

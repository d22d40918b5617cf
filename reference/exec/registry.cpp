#include "reference/exec/registry.h"

#include <algorithm>
#include <tuple>

#include "reference/core/require.h"

namespace conformance {
namespace {

auto key_of(const Registry::Entry& entry) {
  return std::tuple(entry.domain, entry.op, entry.version);
}

}  // namespace

Outputs by_function_body(const Call& call) { return call.run_function_body(); }

void Registry::add(std::string_view op, std::initializer_list<int> versions, Kernel kernel) {
  add(kDefaultDomain, op, versions, kernel);
}

void Registry::add(std::string_view domain, std::string_view op,
                   std::initializer_list<int> versions, Kernel kernel) {
  for (const int version : versions) {
    const Entry entry{domain, op, version, kernel};
    const auto place = std::ranges::lower_bound(entries_, key_of(entry), {}, key_of);
    if (place != entries_.end() && key_of(*place) == key_of(entry)) {
      place->kernel = kernel;
    } else {
      entries_.insert(place, entry);
    }
  }
}

void Registry::set_traits(std::initializer_list<std::string_view> ops, const Traits& traits,
                          std::string_view domain) {
  for (const std::string_view op : ops) {
    const auto name_of = [](const Entry& entry) { return std::pair(entry.domain, entry.op); };
    const auto versions = std::ranges::equal_range(entries_, std::pair(domain, op), {}, name_of);
    require<std::logic_error>(!versions.empty(), "there is no operator {} to give traits to", op);
    for (Entry& entry : versions) entry.traits = traits;
  }
}

const Registry::Entry* Registry::entry_for(std::string_view domain, std::string_view op,
                                           int version) const {
  const std::tuple key(domain, op, version);
  const auto place = std::ranges::lower_bound(entries_, key, {}, key_of);
  return place != entries_.end() && key_of(*place) == key ? &*place : nullptr;
}

Kernel Registry::find(std::string_view domain, std::string_view op, int version) const {
  const Entry* entry = entry_for(domain, op, version);
  return entry != nullptr ? entry->kernel : nullptr;
}

const Traits& Registry::traits_of(const Node& node) const {
  static constexpr Traits kNone;
  const Entry* entry = node.function ? nullptr : entry_for(node.domain, node.op, node.version);
  return entry != nullptr ? entry->traits : kNone;
}

}  // namespace conformance

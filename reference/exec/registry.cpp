#include "reference/exec/registry.h"

#include <algorithm>
#include <tuple>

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
      *place = entry;
    } else {
      entries_.insert(place, entry);
    }
  }
}

Kernel Registry::find(std::string_view domain, std::string_view op, int version) const {
  const std::tuple key(domain, op, version);
  const auto place = std::ranges::lower_bound(entries_, key, {}, key_of);
  return place != entries_.end() && key_of(*place) == key ? place->kernel : nullptr;
}

}  // namespace conformance

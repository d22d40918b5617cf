#include "runner/compare/work.h"

#include <algorithm>
#include <cmath>

#include "reference/node_traits.h"

namespace conformance {
namespace {

constexpr int64_t kOperationsPerNode = 200;

int64_t elements_in(const Values& values) {
  int64_t count = 0;
  for (const Value& value : values) {
    if (value.is_tensor()) {
      count += value.tensor().size();
    } else if (!value.is_none()) {
      count += elements_in(value.items());
    }
  }
  return count;
}

int64_t terms_per_element(const Call& call, int64_t read, int64_t written) {
  const Traits& traits = traits_of(call.node());
  if (traits.cost == Cost::Terms) return traits.terms(call);
  if (traits.cost == Cost::Superlinear) return std::lround(std::sqrt(read));
  return traits.cost == Cost::Reduction ? read / written : 1;
}

}  // namespace

void Work::note(const Call& call, const Values& outputs) {
  const int64_t read = elements_in(call.values());
  const int64_t written = elements_in(outputs);
  const int64_t terms = written > 0 ? terms_per_element(call, read, written) : 1;
  operations += kOperationsPerNode + read + written * terms;
  longest_sum = std::max(longest_sum, terms);

  ++nodes;
  for (const Values* values : {&call.values(), &outputs}) {
    for (const Value& value : *values) {
      if (value.is_tensor()) types.insert(value.tensor().dtype());
    }
  }
  const CallTraits traits = traits_of(call);
  has_steps = has_steps || traits.steps != Steps::None;
  if (traits.terms > 1 && info(call.tracked(0).dtype()).bits == 16) {
    narrow_sums = call.tracked(0).dtype();
  }
}

}  // namespace conformance

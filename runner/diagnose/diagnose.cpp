#include "runner/diagnose/diagnose.h"

#include <algorithm>

#include "reference/ops/pooling/pooling.h"
#include "reference/reference.h"

namespace conformance {
namespace {

Outputs average_pool_counting_overhang(const Call& call) {
  return average_pool_dividing_by(call, [](const Window& window, bool count_include_pad) {
    return window.divisor(count_include_pad) + window.overhang;
  });
}

Registry with_kernel(std::string_view op, Kernel kernel) {
  Registry rival = builtin_registry();
  for (const Registry::Entry& entry : builtin_registry().entries()) {
    if (entry.op == op) rival.add(entry.domain, entry.op, {entry.version}, kernel);
  }
  return rival;
}

}  // namespace

std::vector<Diagnosis> diagnose(Judge& judge, const CaseOutputs& actual) {
  std::vector<Diagnosis> found;
  if (std::ranges::count(judge.case_flags(), kOverhangFlag) > 0) {
    static const Registry rival = with_kernel("AveragePool", average_pool_counting_overhang);
    if (judge.is_explained_by(actual, rival)) {
      found.push_back({"divisor_counts_overhang",
                       "The divisor counts the cells that ceil_mode pushes past the input and its "
                       "padding."});
    }
  }
  return found;
}

}  // namespace conformance

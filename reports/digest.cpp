#include "reports/digest.h"

#include <algorithm>

namespace conformance {

void Digest::FirstResults::add(const Result& result) {
  ++count;
  if (results.size() == kMostListed) {
    if (!comes_before(result, results.back())) return;
    results.pop_back();
  }
  results.insert(std::ranges::upper_bound(results, result, comes_before), result);
}

Digest::Digest(const std::vector<Result>& results) {
  for (const Result& result : results) add(result);
}

void Digest::add(const Result& result) {
  ++result_count;
  Backend& backend = backends[result.backend];
  ++backend.counts[result.status];
  if (result.status == Status::Unsupported && (result.unexpected || result.expectation.empty())) {
    std::optional<Result>& first = backend.unforeseen_decline;
    if (!first || comes_before(result, *first)) first = result;
  }
  all_findings.add(result);
  if (result.unexpected) {
    ++backend.unexpected_count;
    unexpected.add(result);
    unexpected_findings.add(result);
    if (!belongs_to_a_finding(result)) unexpected_outside_findings.add(result);
  } else if (!is_failure(result.status)) {
    remarks.add(result);
  }
}

}  // namespace conformance

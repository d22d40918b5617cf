#include "runner/run/exit_code.h"

#include <algorithm>

#include "reference/core/text.h"

namespace conformance {
namespace {

// The first of a backend's results if it declined all that it was given, and no file foresaw that.
const Result* first_of_all_declined(const Report& report, const std::string& backend) {
  const Result* unforeseen = nullptr;
  for (const Result& result : report.results) {
    if (result.backend != backend || result.status == Status::Skipped) continue;
    if (result.status == Status::InvalidCase) continue;
    if (result.status != Status::Unsupported) return nullptr;
    const bool is_foreseen = !result.unexpected && !result.expectation.empty();
    if (!is_foreseen && unforeseen == nullptr) unforeseen = &result;
  }
  return unforeseen;
}

}  // namespace

std::string why_nothing_was_tested(const Report& report) {
  if (!report.complete) return "the run was interrupted, and its report is incomplete";
  // A shard may be dealt no case; the merged report is held to this.
  if (report.results.empty() && !report.invocation.shard) {
    return "nothing was compared: the cases have no stored outputs, and there is no backend for "
           "the reference to judge; add one to the config";
  }
  for (const BackendInfo& backend : report.backends) {
    if (backend.name == kReferenceBackend && report.backends.size() > 1) continue;
    const Result* declined = first_of_all_declined(report, backend.name);
    if (declined == nullptr) continue;
    return concat("the backend '", backend.name, "' declined every case (", declined->case_name,
                  ": ", declined->message,
                  "); check its config or select other cases or, if that is ",
                  "right, record it with --update-expectations");
  }
  return {};
}

int exit_code_of(const Report& report) {
  if (!why_nothing_was_tested(report).empty()) return kExitNothingTested;
  return std::ranges::any_of(report.results, &Result::unexpected) ? kExitUnexpected
                                                                  : kExitAsExpected;
}

}  // namespace conformance

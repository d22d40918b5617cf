#include "runner/run/exit_code.h"

#include "reference/core/text.h"

namespace conformance {
namespace {

// The first of a backend's results if it declined all that it was given, and no file foresaw that.
const Result* first_of_all_declined(const Digest& digest, const std::string& name) {
  const auto found = digest.backends.find(name);
  if (found == digest.backends.end()) return nullptr;
  const Digest::Backend& backend = found->second;
  for (const auto& [status, count] : backend.counts) {
    if (status == Status::Skipped || status == Status::InvalidCase) continue;
    if (status != Status::Unsupported) return nullptr;
  }
  return backend.unforeseen_decline ? &*backend.unforeseen_decline : nullptr;
}

}  // namespace

std::string why_nothing_was_tested(const Report& report, const Digest& digest) {
  if (!report.complete) return "the run was interrupted, and its report is incomplete";
  // A shard may be dealt no case; the merged report is held to this.
  if (digest.result_count == 0 && !report.invocation.shard) {
    return "nothing was compared: the cases have no stored outputs, and there is no backend for "
           "the reference to judge; add one to the config";
  }
  for (const BackendInfo& backend : report.backends) {
    if (backend.name == kReferenceBackend && report.backends.size() > 1) continue;
    const Result* declined = first_of_all_declined(digest, backend.name);
    if (declined == nullptr) continue;
    return concat("the backend '", backend.name, "' declined every case (", declined->case_name,
                  ": ", declined->message,
                  "); check its config or select other cases or, if that is ",
                  "right, record it with --update-expectations");
  }
  return {};
}

int exit_code_of(const Report& report, const Digest& digest) {
  if (!why_nothing_was_tested(report, digest).empty()) return kExitNothingTested;
  return digest.unexpected.count > 0 ? kExitUnexpected : kExitAsExpected;
}

}  // namespace conformance

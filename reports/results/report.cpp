#include "reports/results/report.h"

#include <algorithm>
#include <tuple>

namespace conformance {
namespace {

// In the order of Status.
constexpr std::string_view kStatusNames[] = {
    "pass",         "mismatch",    "compile_error", "run_error",    "crash",  "timeout",
    "invalid_case", "unsupported", "compiled",      "inconclusive", "skipped"};

// In the order of Doubt.
constexpr std::string_view kDoubtNames[] = {
    "",          "no_expected_value",     "reference_gave_up", "random_draw",
    "too_noisy", "narrow_sums",           "near_tie",          "spec_ambiguous",
    "undefined", "stored_output_disputed"};

}  // namespace

std::string_view name_of(Doubt doubt) { return kDoubtNames[static_cast<int>(doubt)]; }

std::optional<Doubt> doubt_from_name(std::string_view name) {
  const auto* found = std::ranges::find(kDoubtNames, name);
  if (found == std::end(kDoubtNames)) return std::nullopt;
  return static_cast<Doubt>(found - kDoubtNames);
}

std::string_view name_of(Status status) { return kStatusNames[static_cast<int>(status)]; }

std::optional<Status> status_from_name(std::string_view name) {
  const auto* found = std::ranges::find(kStatusNames, name);
  if (found == std::end(kStatusNames)) return std::nullopt;
  return static_cast<Status>(found - kStatusNames);
}

Strings status_names() { return {std::begin(kStatusNames), std::end(kStatusNames)}; }

bool is_failure(Status status) {
  return Status::Mismatch <= status && status <= Status::InvalidCase;
}

bool is_verdict(Status status) { return status <= Status::Timeout; }

bool comes_before(const Result& first, const Result& second) {
  return std::tie(first.suite, first.case_name, first.backend, first.variant) <
         std::tie(second.suite, second.case_name, second.backend, second.variant);
}

void sort_results(std::vector<Result>& results) { std::ranges::sort(results, comes_before); }

}  // namespace conformance

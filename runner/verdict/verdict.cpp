#include "runner/verdict/verdict.h"

#include <algorithm>
#include <numeric>

#include "support/text.h"

namespace conformance {
namespace {

int64_t count_of(const Tally& tally, Verdict verdict) { return tally[static_cast<int>(verdict)]; }
int64_t total_of(const Tally& tally) { return std::accumulate(tally.begin(), tally.end(), 0L); }

// Empty if nothing is.
std::string what_is_wrong(const Evidence& evidence) {
  constexpr size_t kMostFaults = 4;
  Strings faults = evidence.faults;
  if (const int64_t wrong = count_of(evidence.tally, Verdict::Mismatch); wrong > 0) {
    faults.push_back(fmt::format("{} of {}{}", wrong, counted(total_of(evidence.tally), "element"),
                                 wrong == 1 ? " is wrong" : " are wrong"));
  }
  faults.resize(std::min(faults.size(), kMostFaults));
  return join(faults, "; ");
}

// Why outputs with nothing wrong in them still do not pass.
Explanation what_is_open(const Evidence& evidence) {
  const Tally& tally = evidence.tally;
  if (evidence.not_compared) return evidence.not_compared;
  if (count_of(tally, Verdict::NoBound) > 0) {
    return {Doubt::NoExpectedValue,
            "the rule 'bound' needs the reference, which gave no such output"};
  }
  const int64_t too_wide = count_of(tally, Verdict::TooWide);
  if (const int64_t open = too_wide + count_of(tally, Verdict::NearTie); open > 0) {
    Explanation why = evidence.undecided;
    if (!why && too_wide > 0) why = {Doubt::TooNoisy, "the rounding bound is too wide"};
    if (!why) why = {Doubt::NearTie, "rounding near a tie allows both answers"};
    return {why.doubt, fmt::format("{} cannot be judged: {}", counted(open, "element"), why.text)};
  }
  if (total_of(tally) > 0 && count_of(tally, Verdict::Undefined) == total_of(tally)) {
    return {Doubt::Undefined, "the spec leaves every element undefined"};
  }
  return {};
}

Decision without_flags(const Evidence& evidence) {
  if (evidence.reported_fault) return {Status::Mismatch, Doubt::None, *evidence.reported_fault};
  const std::string wrong = what_is_wrong(evidence);
  if (wrong.empty()) {
    const auto [doubt, text] = what_is_open(evidence);
    return {doubt == Doubt::None ? Status::Pass : Status::Inconclusive, doubt, text};
  }
  const auto& [doubt, text] = evidence.excuse;
  if (doubt == Doubt::SpecAmbiguous) return {Status::Inconclusive, doubt, text};
  if (evidence.excuse) return {Status::Inconclusive, doubt, fmt::format("{}, but {}", wrong, text)};
  return {Status::Mismatch, doubt,
          fmt::format("{}{}{}", wrong, evidence.remark.empty() ? "" : "; ", evidence.remark)};
}

}  // namespace

Decision decide(const Evidence& evidence) {
  Decision decision = without_flags(evidence);
  if (decision.status == Status::Pass && count_of(evidence.tally, Verdict::WithinRounding) > 0) {
    decision.flags.emplace_back("within_rounding");
  }
  if (count_of(evidence.tally, Verdict::Undefined) > 0) {
    decision.flags.emplace_back("undefined_elements");
  }
  return decision;
}

}  // namespace conformance

#include "runner/gate/gate.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "reference/core/require.h"
#include "reports/results/result_summary.h"
#include "runner/gate/acceptance.h"
#include "runner/gate/comparability.h"

namespace conformance {
namespace {

// The results of one case on one backend, by variant.
using Variants = std::map<std::string, const Result*>;

struct CaseResults {
  Variants before;
  Variants after;
};

using CaseTable = std::map<std::tuple<std::string, std::string, std::string>, CaseResults>;

bool names_suites(const Report& report) {
  return std::ranges::any_of(report.results, [](const Result& r) { return !r.suite.empty(); });
}

CaseTable pair_cases(const Report& baseline, const Report& candidate) {
  const bool by_suite = names_suites(baseline) && names_suites(candidate);
  CaseTable table;
  const auto add = [&](const Report& report, Variants CaseResults::* side, const char* role) {
    for (const Result& result : report.results) {
      Variants& variants =
          table[{by_suite ? result.suite : "", result.case_name, result.backend}].*side;
      require<UsageError>(variants.emplace(result.variant, &result).second,
                          "the {} has two results for {} on {} that cannot be told apart; make "
                          "both reports with `conformance run`",
                          role, case_label(result), result.backend);
    }
  };
  add(baseline, &CaseResults::before, "baseline");
  add(candidate, &CaseResults::after, "candidate");
  return table;
}

// A pass if there is one.
const Result* find_sound(const Variants& variants) {
  const Result* found = nullptr;
  for (const auto& [name, result] : variants) {
    if (result->status == Status::Pass) return result;
    if (is_sound(result->status)) found = result;
  }
  return found;
}

bool has_status(const Variants& variants, Status status) {
  return std::ranges::any_of(variants, [&](const auto& v) { return v.second->status == status; });
}

Change compare_pair(const Result& before, const Result& after) {
  Change change{classify(before, after), &before, &after};
  change.blocks = change.kind == ChangeKind::Regression || change.kind == ChangeKind::Missing ||
                  (after.status == Status::Crash && before.status != Status::Crash &&
                   before.status != Status::Skipped);
  if (change.kind == ChangeKind::GrownError) change.note = error_growth(before, after);
  if (const std::string worse = worsening(before, after); !worse.empty()) {
    change.blocks = true;
    change.note = "much worse: " + worse;
  }
  if (change.blocks && after.is_flaky) change.note = "marked flaky";
  return change;
}

// A release may bring new engines, and a worker that dies early names none. Such a result has no
// counterpart, so it is held against the case as a whole.
Change compare_new_variant(const Result& after, const CaseResults& results) {
  const Result* sound_before = find_sound(results.before);
  const bool lost_support = !is_sound(after.status) && find_sound(results.after) == nullptr;
  if (sound_before != nullptr && (lost_support || is_failure(after.status))) {
    return {ChangeKind::Regression, sound_before, &after, true, "the baseline has other variants"};
  }
  const bool was_run = !results.before.empty() && !has_status(results.before, Status::Skipped);
  if (was_run && after.status == Status::Crash && !has_status(results.before, Status::Crash)) {
    return compare_pair(*results.before.begin()->second, after);
  }
  return {ChangeKind::Added, nullptr, &after};
}

Change compare_lost_variant(const Result& before, const CaseResults& results,
                            const GateOptions& options) {
  // A backend that declines a case lists no variants, and lists them once it takes it on.
  const bool is_replaced = before.variant.empty() && !is_sound(before.status);
  const Result* sound_after = find_sound(results.after);
  if (is_replaced && sound_after != nullptr) return compare_pair(before, *sound_after);
  const bool is_covered = sound_after != nullptr && !compare_pair(before, *sound_after).blocks;
  return {ChangeKind::Missing, &before, nullptr, !(options.allows_missing_variants && is_covered),
          results.after.empty() ? "" : "the candidate has other variants"};
}

std::vector<Change> compare_case(const CaseResults& results, const GateOptions& options) {
  std::vector<Change> changes;
  for (const auto& [variant, before] : results.before) {
    const auto after = results.after.find(variant);
    changes.push_back(after == results.after.end() ? compare_lost_variant(*before, results, options)
                                                   : compare_pair(*before, *after->second));
  }
  for (const auto& [variant, after] : results.after) {
    if (std::ranges::count(changes, after, &Change::after) == 0) {
      changes.push_back(compare_new_variant(*after, results));
    }
  }
  return changes;
}

// Otherwise the reference has found both outputs within the rounding noise, or one of them wrong.
bool has_unknown_noise(const Result& result) {
  return result.doubt == Doubt::NoExpectedValue || result.doubt == Doubt::ReferenceGaveUp ||
         result.doubt == Doubt::SpecAmbiguous;
}

void compare_outputs_of(Change& change, const Report& baseline, const Report& candidate) {
  if (change.before == nullptr || change.after == nullptr) return;
  change.outputs = compare_saved_outputs(baseline, *change.before, candidate, *change.after);
  if (!change.outputs || !change.outputs->is_beyond_tolerance) return;
  if (change.before->status != Status::Inconclusive || !has_unknown_noise(*change.after)) return;
  change.kind = ChangeKind::Regression;
  change.blocks = true;
  change.note = change.outputs->text;
}

// The changes on which `note_on` has something to say.
std::vector<Change> noted(const GateOutcome& outcome, const auto& note_on) {
  std::vector<Change> chosen;
  for (const Change& change : outcome.changes) {
    if (std::string note = note_on(change); !note.empty())
      chosen.emplace_back(change).note = std::move(note);
  }
  return chosen;
}

bool blocks_if_strict(const Change& change) {
  if (change.kind == ChangeKind::GrownError || change.has_changed_case()) return true;
  const bool is_news =
      change.kind == ChangeKind::ChangedFailure || change.kind == ChangeKind::Added;
  return is_news && is_failure(change.after->status);
}

}  // namespace

Extent Change::lasting_extent() const {
  const bool is_mismatch = after != nullptr && after->status == Status::Mismatch;
  return is_mismatch ? conformance::lasting_extent(*after) : extent();
}

Extent Change::extent() const {
  if (after != nullptr && after->status == Status::Mismatch) return extent_of(after->outputs);
  return outputs ? outputs->extent : Extent{};
}

bool Change::has_changed_case() const {
  return before != nullptr && after != nullptr && !before->case_sha256.empty() &&
         !after->case_sha256.empty() && before->case_sha256 != after->case_sha256;
}

bool Change::is_unjudged() const {
  return before != nullptr && after != nullptr && !is_verdict(before->status) &&
         !is_verdict(after->status);
}

bool GateOutcome::passes() const {
  return missing_backends.empty() && std::ranges::none_of(changes, &Change::blocks);
}

std::vector<Change> GateOutcome::of_kind(ChangeKind kind) const {
  std::vector<Change> chosen;
  for (const Change& change : changes) {
    if (change.kind == kind) chosen.push_back(change);
  }
  return chosen;
}

std::vector<RegressionGroup> GateOutcome::regression_groups() const {
  std::map<std::tuple<std::string, std::string, std::string>, std::vector<const Result*>> table;
  for (const Change& change : of_kind(ChangeKind::Regression)) {
    const Result& after = *change.after;
    const Strings& operators = after.operators.empty() ? change.before->operators : after.operators;
    const std::string subject = is_whole_model(operators) ? after.case_name : join(operators, "+");
    const bool only_changed = change.before->status == after.status;
    table[{after.backend, subject, only_changed ? "changed output" : status_and_cause(after)}]
        .push_back(&after);
  }
  std::vector<RegressionGroup> groups;
  for (auto& [key, results] : table) {
    const auto& [backend, operators, cause] = key;
    groups.push_back({backend, operators, cause, std::move(results)});
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const RegressionGroup& group) { return group.results.size(); });
  return groups;
}

std::vector<Change> changed_outputs(const GateOutcome& outcome) {
  return noted(outcome,
               [](const Change& change) { return change.outputs ? change.outputs->text : ""; });
}

std::vector<Change> changed_cases(const GateOutcome& outcome) {
  return noted(outcome, [](const Change& change) {
    return change.has_changed_case() ? "its model or data changed" : "";
  });
}

std::vector<Change> unjudged(const GateOutcome& outcome) {
  return noted(outcome, [](const Change& change) {
    if (!change.is_unjudged()) return "";
    return change.outputs ? "its outputs were compared with each other" : "nothing was compared";
  });
}

GateOutcome compare_reports(const Report& baseline, const Report& candidate,
                            const GateOptions& options) {
  require_comparable(baseline, candidate, options);
  GateOutcome outcome{.missing_backends = missing_backends(baseline, candidate),
                      .environment_changes = environment_differences(baseline, candidate)};
  for (const auto& [key, results] : pair_cases(baseline, candidate)) {
    for (Change& change : compare_case(results, options)) {
      if (!options.allows_other_tolerance) require_same_case_tolerance(change);
      compare_outputs_of(change, baseline, candidate);
      change.blocks = change.blocks || (options.is_strict && blocks_if_strict(change));
      outcome.changes.push_back(std::move(change));
    }
  }
  outcome.warnings = blind_spots(baseline, candidate, outcome);
  if (!options.accepted.empty()) apply_acceptances(options.accepted, outcome);
  if (outcome.passes()) require_evidence(outcome);
  return outcome;
}

}  // namespace conformance

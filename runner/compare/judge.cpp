#include "runner/compare/judge.h"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "reference/reference.h"

namespace conformance {
namespace {

bool draws_at_random(const Model& model) {
  bool draws = false;
  for_each_node(model.graph, [&](const Node& node) {
    draws = draws || node.op.starts_with("Random") || node.op == "Bernoulli" ||
            node.op == "Multinomial" || (node.op == "Dropout" && node.inputs.size() > 2);
  });
  return draws;
}

}  // namespace

Judge::Judge(const Case& test_case, std::string case_name, JudgeSettings settings)
    : case_(test_case),
      case_name_(std::move(case_name)),
      operators_(operators_of(test_case.model)),
      settings_(std::move(settings)) {
  // Stored outputs settle most cases without bounds, which cost more than the values.
  RunOptions options = settings_.reference_options;
  options.bounds = has_tried_bounds_ = !std::ranges::all_of(
      test_case.data_sets, [](const DataSet& set) { return set.stored_outputs.has_value(); });
  reference_ = run_case_on_reference(case_, builtin_registry(), options, settings_.timeout_seconds);
}

ReferenceRun Judge::run(const Registry& registry, std::vector<std::string_view> readings) const {
  RunOptions options = settings_.reference_options;
  options.bounds = true;
  options.other_readings = std::move(readings);
  return run_case_on_reference(case_, registry, options, settings_.timeout_seconds);
}

void Judge::add_bounds() {
  if (reference_.failure || std::exchange(has_tried_bounds_, true)) return;
  if (ReferenceRun bounded = run(builtin_registry()); !bounded.failure) {
    reference_ = std::move(bounded);
  }
}

Strings Judge::case_flags() const {
  std::set<std::string> flags;
  for (const PoolingWindows& windows : reference_.windows) {
    flags.insert(windows.case_flags().begin(), windows.case_flags().end());
  }
  if (!reference_.ambiguities().empty()) flags.emplace("spec_ambiguous");
  if (reference_.has_random_output()) flags.emplace("random_output");
  return {flags.begin(), flags.end()};
}

Comparison Judge::compare(const CaseOutputs& actual, const Tolerances& tolerances) {
  const CompareSettings settings{case_name_, operators_, tolerances, settings_.max_elements};
  Comparison comparison = compare_outputs(actual, case_, reference_, settings);
  if (comparison.status == Status::Pass || has_tried_bounds_) return comparison;
  add_bounds();
  return compare_outputs(actual, case_, reference_, settings);
}

Status Judge::status_against(const CaseOutputs& actual, const ReferenceRun& run,
                             const Tolerances& tolerances) const {
  if (run.failure) return *run.failure;
  return compare_outputs(
             actual, case_, run,
             {case_name_, operators_, tolerances, 0, CompareSettings::Against::Reference})
      .status;
}

Comparison Judge::judge(const CaseOutputs& actual, const Tolerances& tolerances) {
  Comparison comparison = compare(actual, tolerances);
  if (comparison.status != Status::Mismatch) return comparison;
  const auto doubt = [&](const std::string& why) {
    comparison.status = Status::Inconclusive;
    comparison.message += ", but " + why;
  };
  if (reference_.failure) {
    const bool has_right_form = std::ranges::all_of(
        comparison.outputs, [](const OutputDiff& output) { return output.message.empty(); });
    if (has_right_form && !comparison.outputs.empty() && draws_at_random(case_.model)) {
      doubt("the stored outputs are one random draw, and the reference cannot judge another");
    }
  } else if (case_.has_stored_outputs() &&
             status_against(actual, reference_, tolerances) == Status::Pass &&
             judge_reference(tolerances).status != Status::Pass) {
    doubt("the backend agrees with the reference against the stored output");
  } else {
    consider_other_readings(actual, comparison);
  }
  return comparison;
}

Comparison Judge::judge(const CaseOutputs& actual, const Tolerances& tolerances,
                        const NumericalNotes& notes) {
  Comparison strict = judge(actual, tolerances);
  if (strict.status == Status::Pass || !notes.widen_bounds()) return strict;
  const auto [entry, is_new] = widened_.try_emplace(notes);
  ReferenceRun& widened = entry->second;
  if (is_new) widened = run(notes.registry());
  if (widened.failure) return strict;

  Comparison wider = compare_outputs(actual, case_, widened,
                                     {.case_name = case_name_,
                                      .operators = operators_,
                                      .tolerances = tolerances,
                                      .max_elements = settings_.max_elements,
                                      .engine_epsilon = notes.tf32 ? kTf32Epsilon : 0});
  if (wider.status != Status::Pass && strict.status != Status::Mismatch) return strict;
  wider.flags.emplace_back("bound_widened");
  return wider;
}

Comparison Judge::judge_reference(const Tolerances& tolerances) {
  if (reference_.has_random_output()) add_bounds();
  CaseOutputs own;
  CaseOutputs stored;
  for (size_t set = 0; set < case_.data_sets.size(); ++set) {
    Values& outputs = own.emplace_back(reference_.results[set].outputs);
    stored.push_back(case_.data_sets[set].stored_outputs.value_or(outputs));
    // Our own draw would prove nothing: the stored one must obey our rules.
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i].any_tensor(&Tensor::is_random)) outputs[i] = stored[set][i];
    }
  }
  if (reference_.has_random_output() && status_against(own, reference_) != Status::Pass) {
    return compare_outputs(own, case_, reference_,
                           {case_name_, operators_, tolerances, settings_.max_elements,
                            CompareSettings::Against::Reference});
  }
  Comparison comparison = compare(own, tolerances);
  if (comparison.status == Status::Mismatch) consider_other_readings(stored, comparison);
  return comparison;
}

// Tries the smallest sets of other readings first. One reading can bring up a further ambiguity.
void Judge::consider_other_readings(const CaseOutputs& actual, Comparison& comparison) const {
  constexpr size_t kMostRuns = 16;
  using Readings = std::set<const Ambiguity*>;
  std::deque<Readings> queue;
  const auto extend = [&](const Readings& base, const ReferenceRun& run) {
    for (const Ambiguity* ambiguity : run.ambiguities()) {
      Readings next = base;
      next.insert(ambiguity);
      if (std::ranges::count(queue, next) == 0) queue.push_back(std::move(next));
    }
  };
  extend({}, reference_);
  // Outputs that our own reading gives too, under a looser rule, are not another reading's.
  if (queue.empty() || status_against(actual, reference_) != Status::Mismatch) return;

  std::string wrong_reading;
  for (size_t i = 0; i < std::min(queue.size(), kMostRuns); ++i) {
    const Readings& readings = queue[i];
    std::vector<std::string_view> ids;
    std::set<std::string> words;
    for (const Ambiguity* ambiguity : readings) {
      ids.push_back(ambiguity->id);
      words.emplace(ambiguity->other_reading);
    }
    const ReferenceRun other = run(builtin_registry(), ids);
    extend(readings, other);
    if (other.failure || status_against(actual, other) == Status::Mismatch) continue;
    const std::string reading = join({words.begin(), words.end()}, " and ");
    if (std::ranges::all_of(readings, &Ambiguity::engines_differ)) {
      comparison.status = Status::Inconclusive;
      comparison.message = "the spec allows this answer too: it is what you get if " + reading;
      return;
    }
    if (wrong_reading.empty()) wrong_reading = reading;
  }
  if (wrong_reading.empty()) return;
  comparison.message +=
      concat("; it is what you get if ", wrong_reading, ", a reading that engines agree is wrong");
}

const ReferenceRun& Judge::bounded_reference() {
  add_bounds();
  return reference_;
}

}  // namespace conformance

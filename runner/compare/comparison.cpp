#include "runner/compare/comparison.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/node_traits.h"
#include "runner/compare/calibrator.h"
#include "runner/compare/output_forms.h"
#include "runner/compare/tensor_diff.h"
#include "runner/verdict/stored_outputs.h"

namespace conformance {
namespace {

bool draws_at_random(const Model& model) {
  bool draws = false;
  for_each_node(model.graph, [&](const Node& node) { draws = draws || may_draw_at_random(node); });
  return draws;
}

bool has_non_finite(const Value& value) {
  return value.any_tensor([](const Tensor& tensor) {
    const auto is_finite = [](double number) { return std::isfinite(number); };
    return is_float(tensor.dtype()) && !std::ranges::all_of(tensor.numbers(), is_finite);
  });
}

// One unlucky draw can give a NaN, but hardly so many where another gave none.
bool is_mostly_non_finite(const OutputDiff& output) {
  constexpr int64_t kFewest = 16;
  const int64_t count = output.nan_count.actual + output.infinity_count.actual;
  return output.nan_count.expected + output.infinity_count.expected == 0 && count >= kFewest &&
         2 * count > output.element_count;
}

// Adds one data set to a comparison.
class Comparer {
 public:
  Comparer(const Case& test_case, size_t index, const ReferenceRun& reference,
           const CompareSettings& settings, Comparison& comparison)
      : case_(test_case),
        graph_(test_case.model.graph),
        index_(index),
        data_set_(test_case.data_sets[index]),
        reference_(reference),
        computed_(reference.failure ? nullptr : &reference.results[index]),
        settings_(settings),
        uses_stored_(data_set_.stored_outputs &&
                     settings.against == CompareSettings::Against::Stored),
        comparison_(comparison),
        evidence_(comparison.evidence),
        first_(comparison.outputs.size()),
        calibrator_(test_case, index, reference) {}

  void compare(const Values& given) {
    if (given.size() != graph_.outputs.size()) {
      return evidence_.faults.push_back(fmt::format("it gave {} for {}, but the model has {}",
                                                    counted(std::ssize(given), "output"),
                                                    data_set_.name, graph_.outputs.size()));
    }
    if (!uses_stored_ && computed_ == nullptr) return hold_to_declarations(given);
    Values expected = uses_stored_ ? *data_set_.stored_outputs : computed_->outputs;
    if (uses_stored_ && computed_) expected = in_order_of(graph_, expected, computed_->outputs);
    const Values actual = in_order_of(graph_, given, expected);

    for (size_t i = 0; i < actual.size(); ++i) {
      if (Explanation why = why_shape_may_differ(i, actual[i], expected[i])) {
        evidence_.not_compared = std::move(why);
        continue;
      }
      pair_up(graph_.outputs[i].name, actual[i], expected[i],
              computed_ ? computed_->outputs[i] : Value{});
    }
    judge_elements();
    if (computed_ != nullptr && evidence_.faults.empty()) apply_random_rules(actual);
  }

 private:
  void hold_to_declarations(const Values& actual) {
    const bool gave_up = reference_.failure == Status::Timeout;
    evidence_.not_compared = {
        gave_up ? Doubt::ReferenceGaveUp : Doubt::NoExpectedValue,
        "there is no stored output, and the reference gave none: " + reference_.message};
    for (size_t i = 0; i < actual.size(); ++i) {
      std::string why = declaration_violation(graph_, data_set_.inputs, i, actual[i]);
      if (!why.empty()) note_wrong_form(graph_.outputs[i].name, actual[i], {}, std::move(why));
    }
  }

  Explanation why_shape_may_differ(size_t output, const Value& actual, const Value& expected) {
    if (have_same_structure(actual, expected) || actual.is_none()) return {};
    const auto breaks_declaration = [&](const Value& value) {
      return !declaration_violation(graph_, data_set_.inputs, output, value).empty();
    };
    if (describe(actual.type()) != describe(expected.type()) ||
        (breaks_declaration(actual) && !breaks_declaration(expected)) ||
        (has_non_finite(actual) && !has_non_finite(expected))) {
      return {};
    }
    const std::string& name = graph_.outputs[output].name;
    const auto because = [&](std::string_view reason) {
      return fmt::format("output '{}' is {} and not {}, but its shape depends on {}", name,
                         describe(actual), describe(expected), reason);
    };
    if (may_have_drawn_shape(output)) return {Doubt::RandomDraw, because("a random draw")};
    if (can_calibrate() && calibrator_.ties_change_shape_of(output)) {
      return {Doubt::NearTie, because("a value that rounding may tip either way")};
    }
    return {};
  }

  bool may_have_drawn_shape(size_t output) const {
    if (computed_ == nullptr) return draws_at_random(case_.model);
    const Value& value = computed_->outputs[output];
    return computed_->draw_may_set_shapes && (!value.is_tensor() || value.tensor().is_random());
  }

  bool can_calibrate() const { return settings_.calibrates && computed_ && reference_.has_bounds; }

  void pair_up(const std::string& name, const Value& actual, const Value& expected,
               const Value& reference) {
    if (!have_same_structure(actual, expected)) {
      return note_wrong_form(
          name, actual, expected,
          describe(actual) == describe(expected)
              ? "its keys differ"
              : fmt::format("expected {}, got {}", describe(expected), describe(actual)));
    }
    const bool has_reference = have_same_structure(reference, expected);
    if (!actual.is_tensor()) {
      const auto actual_items = labelled_items(actual);
      const auto expected_items = labelled_items(expected);
      const auto reference_items = labelled_items(has_reference ? reference : expected);
      for (size_t i = 0; i < actual_items.size(); ++i) {
        pair_up(name + actual_items[i].first, actual_items[i].second, expected_items[i].second,
                has_reference ? reference_items[i].second : Value{});
      }
      return;
    }
    const DType dtype = actual.tensor().dtype();
    Standard standard{
        .expected = expected.tensor().components(),
        .is_stored = uses_stored_ || settings_.against == CompareSettings::Against::Reference,
        .rule = settings_.tolerances.rule_for(settings_.case_name, settings_.operators, dtype),
        .onnx_rtol = case_.rtol,
        .onnx_atol = case_.atol};
    if (has_reference) standard.reference = reference.tensor().components();
    standard.is_one_draw = has_reference
                               ? has_useless_support(name, reference.tensor())
                               : draws_at_random(case_.model) &&
                                     (computed_ == nullptr || computed_->draw_may_set_shapes);
    comparison_.outputs.push_back(
        {.name = name, .data_set = data_set_.name, .dtype = std::string(name_of(dtype))});
    comparison_.compared.push_back({standard.expected, actual.tensor().components(), standard});
  }

  // The support of a sum of draws admits nearly anything, zeros included.
  bool has_useless_support(const std::string& name, const Tensor& reference) const {
    const auto covers = [&](const RandomRule& rule) {
      return std::ranges::count(rule.outputs, name) > 0;
    };
    return reference.is_random() && reference_.work.longest_sum > 1 &&
           std::ranges::none_of(computed_->random_rules, covers);
  }

  void note_wrong_form(const std::string& name, const Value& actual, const Value& expected,
                       std::string message) {
    evidence_.faults.push_back(fmt::format("output '{}': {}", name, message));
    OutputDiff& diff = comparison_.outputs.emplace_back(
        OutputDiff{.name = name, .data_set = data_set_.name, .message = std::move(message)});
    ComparedOutput& compared = comparison_.compared.emplace_back();
    if (actual.is_tensor()) compared.actual = actual.tensor().components();
    if (!expected.is_tensor()) return;
    compared.expected = expected.tensor().components();
    diff.dtype = name_of(expected.tensor().dtype());
    diff.shape = expected.tensor().shape();
    diff.element_count = diff.mismatch_count = expected.tensor().size();
  }

  Tally diff(size_t output) {
    const ComparedOutput& compared = comparison_.compared[output];
    if (!compared.standard) return {};
    Tally tally{};
    OutputDiff fresh =
        diff_tensors(*compared.actual, *compared.standard, settings_.max_elements, tally);
    OutputDiff& kept = comparison_.outputs[output];
    fresh.name = std::move(kept.name);
    fresh.data_set = std::move(kept.data_set);
    fresh.dtype = std::move(kept.dtype);
    fresh.shape = compared.actual->shape();
    kept = std::move(fresh);
    return tally;
  }

  void judge_elements() {
    std::vector<size_t> open;
    for (size_t i = first_; i < comparison_.outputs.size(); ++i) {
      const Tally tally = diff(i);
      const std::optional<Standard>& standard = comparison_.compared[i].standard;
      const bool is_open = comparison_.outputs[i].inconclusive_count > 0;
      if (is_open && is_drawn(*standard)) {
        note_draw(comparison_.outputs[i]);
      } else if (is_open && standard->reference && can_calibrate()) {
        open.push_back(i);
        continue;
      }
      add(tally);
    }
    calibrate(open);
    for (size_t i = first_; computed_ != nullptr && i < comparison_.outputs.size(); ++i) {
      OutputDiff& output = comparison_.outputs[i];
      reference_.windows[index_].annotate(output);
      const WindowsByOutput& windows = reference_.output_windows[index_];
      if (windows.contains(output.name)) comparison_.compared[i].windows = windows.at(output.name);
    }
  }

  void calibrate(const std::vector<size_t>& outputs) {
    std::vector<OpenOutput> open;
    open.reserve(outputs.size());
    for (const size_t i : outputs) {
      ComparedOutput& compared = comparison_.compared[i];
      open.push_back({comparison_.outputs[i].name, *compared.actual, *compared.standard});
    }
    calibrator_.calibrate(open, !settings_.declares_precision);
    for (size_t i = 0; i < open.size(); ++i) {
      const Doubt doubt = open[i].undecided.doubt;
      Standard& standard = open[i].standard;
      standard.excuses_nothing = (doubt == Doubt::TooNoisy || doubt == Doubt::ReferenceGaveUp) &&
                                 misses_stored_output_grossly(open[i].actual, standard);
      note_undecided(open[i].undecided);
      add(diff(outputs[i]));
    }
  }

  static bool is_drawn(const Standard& standard) {
    return standard.is_one_draw || (standard.reference && standard.reference->is_random());
  }

  void note_draw(const OutputDiff& output) {
    note_undecided({Doubt::RandomDraw, "they depend on a random draw"});
    if (!is_mostly_non_finite(output)) return;
    evidence_.faults.push_back(
        fmt::format("output '{}' is mostly NaN or infinite, which no draw explains", output.name));
  }

  void note_undecided(const Explanation& why) {
    if (!evidence_.undecided) evidence_.undecided = why;
  }

  void add(const Tally& tally) {
    std::ranges::transform(evidence_.tally, tally, evidence_.tally.begin(), std::plus());
  }

  void apply_random_rules(const Values& actual) {
    for (const RandomRule& rule : computed_->random_rules) {
      Values of_node(rule.outputs.size());
      for (size_t i = 0; i < graph_.outputs.size(); ++i) {
        const auto found = std::ranges::find(rule.outputs, graph_.outputs[i].name);
        if (found != rule.outputs.end() && have_same_structure(actual[i], computed_->outputs[i])) {
          of_node[found - rule.outputs.begin()] = actual[i];
        }
      }
      if (std::ranges::all_of(of_node, &Value::is_none)) continue;
      if (std::string broken = rule.violation(of_node); !broken.empty()) {
        evidence_.faults.push_back(std::move(broken));
      }
    }
  }

  const Case& case_;
  const Graph& graph_;
  size_t index_;
  const DataSet& data_set_;
  const ReferenceRun& reference_;
  const RunResult* computed_;  // null if the reference failed
  const CompareSettings& settings_;
  bool uses_stored_;
  Comparison& comparison_;
  Evidence& evidence_;
  size_t first_;  // of this data set's entries in the comparison
  Calibrator calibrator_;
};

}  // namespace

Comparison compare_outputs(const CaseOutputs& actual, const Case& test_case,
                           const ReferenceRun& reference, const CompareSettings& settings) {
  Comparison comparison;
  for (size_t i = 0; i < test_case.data_sets.size(); ++i) {
    Comparer(test_case, i, reference, settings, comparison).compare(actual.at(i));
  }
  return comparison;
}

}  // namespace conformance

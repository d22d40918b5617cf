#include "runner/compare/comparison.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "runner/compare/tensor_diff.h"

namespace conformance {
namespace {

// The positions of a map's entries by key, since their order means nothing.
std::map<std::string, size_t> positions_by_key(const Value& map) {
  const Tensor& keys = map.keys();
  std::map<std::string, size_t> positions;
  for (int64_t i = 0; i < keys.size(); ++i) {
    positions[keys.dtype() == DType::String ? keys.string(i) : concat(keys.integer(i))] = i;
  }
  return positions;
}

// Whether two values agree in all but their elements, or their items.
bool have_same_form(const Value& a, const Value& b) {
  if (a.kind() != b.kind() || a.is_none()) return false;
  if (a.is_tensor()) {
    return a.tensor().dtype() == b.tensor().dtype() && a.tensor().shape() == b.tensor().shape();
  }
  if (a.items().size() != b.items().size()) return false;
  const auto key = [](const auto& entry) { return entry.first; };
  return a.kind() != ValueKind::Map ||
         (a.keys().dtype() == b.keys().dtype() &&
          std::ranges::equal(positions_by_key(a), positions_by_key(b), {}, key, key));
}

std::vector<std::pair<std::string, Value>> labelled_items(const Value& container) {
  std::vector<std::pair<std::string, Value>> items;
  if (container.kind() == ValueKind::Map) {
    for (const auto& [key, position] : positions_by_key(container)) {
      items.emplace_back(concat("[", key, "]"), container.items()[position]);
    }
    return items;
  }
  const bool is_optional = container.kind() == ValueKind::Optional;
  for (const Value& item : container.items()) {
    items.emplace_back(is_optional ? "" : concat("[", items.size(), "]"), item);
  }
  return items;
}

class Comparer {
 public:
  Comparer(const Case& test_case, const ReferenceRun& reference, const CompareSettings& settings)
      : case_(test_case), reference_(reference), settings_(settings) {}

  void compare_data_set(size_t index, const Values& actual) {
    const DataSet& data_set = case_.data_sets[index];
    const std::vector<ValueInfo>& declared = case_.model.graph.outputs;
    if (actual.size() != declared.size()) {
      return faults_.push_back(concat("it gave ", counted(std::ssize(actual), "output"), " for ",
                                      data_set.name, ", but the model has ", declared.size()));
    }
    const RunResult* computed = reference_.failure ? nullptr : &reference_.results[index];
    const bool uses_stored =
        data_set.stored_outputs && settings_.against == CompareSettings::Against::Stored;
    if (!uses_stored && computed == nullptr) {
      lacks_expected_value_ = true;
      return;
    }
    is_stored_ = uses_stored || settings_.against == CompareSettings::Against::Reference;
    const Values& expected = uses_stored ? *data_set.stored_outputs : computed->outputs;

    const size_t first = outputs_.size();
    for (size_t i = 0; i < actual.size(); ++i) {
      compare(declared[i].name, actual[i], expected[i], computed ? computed->outputs[i] : Value{});
    }
    for (size_t i = first; i < outputs_.size(); ++i) {
      outputs_[i].data_set = data_set.name;
      if (computed == nullptr) continue;
      reference_.windows[index].annotate(outputs_[i]);
      const WindowsByOutput& windows = reference_.output_windows[index];
      if (windows.contains(outputs_[i].name)) compared_[i].windows = windows.at(outputs_[i].name);
    }
    if (computed != nullptr && faults_.empty()) apply_random_rules(*computed, actual);
  }

  Comparison finish() && {
    Comparison comparison{.message = doubt()};
    if (count(Verdict::Mismatch) > 0) {
      faults_.push_back(concat(count(Verdict::Mismatch), " of ", counted(total(), "element"),
                               count(Verdict::Mismatch) == 1 ? " is wrong" : " are wrong"));
    }
    if (!faults_.empty()) {
      constexpr size_t kMostFaults = 4;
      faults_.resize(std::min(faults_.size(), kMostFaults));
      comparison = {Status::Mismatch, join(faults_, "; ")};
    } else if (!comparison.message.empty()) {
      comparison.status = Status::Inconclusive;
    } else if (count(Verdict::WithinRounding) > 0) {
      comparison.flags.emplace_back("within_rounding");
    }
    if (count(Verdict::Undefined) > 0) comparison.flags.emplace_back("undefined_elements");
    comparison.outputs = std::move(outputs_);
    comparison.compared = std::move(compared_);
    return comparison;
  }

 private:
  void compare(const std::string& name, const Value& actual, const Value& expected,
               const Value& reference) {
    if (!have_same_form(actual, expected)) return note_wrong_form(name, actual, expected);
    const bool has_reference = have_same_form(reference, expected);
    if (!actual.is_tensor()) {
      const auto actual_items = labelled_items(actual);
      const auto expected_items = labelled_items(expected);
      const auto reference_items = labelled_items(has_reference ? reference : expected);
      for (size_t i = 0; i < actual_items.size(); ++i) {
        compare(name + actual_items[i].first, actual_items[i].second, expected_items[i].second,
                has_reference ? reference_items[i].second : Value{});
      }
      return;
    }
    const DType dtype = actual.tensor().dtype();
    Standard standard{
        .expected = expected.tensor().components(),
        .is_stored = is_stored_,
        .rule = settings_.tolerances.rule_for(settings_.case_name, settings_.operators, dtype),
        .onnx_rtol = case_.rtol,
        .onnx_atol = case_.atol,
        .engine_epsilon = settings_.engine_epsilon};
    if (has_reference) standard.reference = reference.tensor().components();
    OutputDiff& diff = outputs_.emplace_back(
        diff_tensors(actual.tensor().components(), standard, settings_.max_elements, tally_));
    diff.name = name;
    diff.dtype = name_of(dtype);
    diff.shape = standard.expected.shape();
    compared_.push_back({standard.expected, actual.tensor().components(), standard});
  }

  void note_wrong_form(const std::string& name, const Value& actual, const Value& expected) {
    OutputDiff& diff = outputs_.emplace_back(OutputDiff{.name = name});
    diff.message = describe(actual) == describe(expected)
                       ? "its keys differ"
                       : concat("expected ", describe(expected), ", got ", describe(actual));
    ComparedOutput& compared = compared_.emplace_back();
    if (actual.is_tensor()) compared.actual = actual.tensor().components();
    if (expected.is_tensor()) {
      compared.expected = expected.tensor().components();
      diff.dtype = name_of(expected.tensor().dtype());
      diff.shape = expected.tensor().shape();
      diff.element_count = diff.mismatch_count = expected.tensor().size();
    }
    faults_.push_back(concat("output '", name, "': ", diff.message));
  }

  void apply_random_rules(const RunResult& computed, const Values& actual) {
    const std::vector<ValueInfo>& declared = case_.model.graph.outputs;
    for (const RandomRule& rule : computed.random_rules) {
      Values of_node(rule.outputs.size());
      for (size_t i = 0; i < declared.size(); ++i) {
        const auto found = std::ranges::find(rule.outputs, declared[i].name);
        if (found != rule.outputs.end() && have_same_form(actual[i], computed.outputs[i])) {
          of_node[found - rule.outputs.begin()] = actual[i];
        }
      }
      if (std::ranges::all_of(of_node, &Value::is_none)) continue;
      if (std::string broken = rule.violation(of_node); !broken.empty()) {
        faults_.push_back(std::move(broken));
      }
    }
  }

  // Why outputs with nothing wrong in them still do not pass; empty if they do.
  std::string doubt() const {
    if (lacks_expected_value_) {
      return "there is no stored output, and the reference gave none: " + reference_.message;
    }
    if (count(Verdict::NoBound) > 0) {
      return "the rule 'bound' needs the reference, which gave no such output: " +
             reference_.message;
    }
    if (count(Verdict::TooWide) > 0) {
      return concat("the rounding bound is too wide to tell right from wrong for ",
                    counted(count(Verdict::TooWide), "element"),
                    "; a fixed rule such as --tolerance onnx gives a verdict");
    }
    if (count(Verdict::NearTie) > 0) {
      return concat("rounding near a tie allows both answers for ",
                    counted(count(Verdict::NearTie), "element"));
    }
    const bool nothing_is_defined = total() > 0 && count(Verdict::Undefined) == total();
    return nothing_is_defined ? "the spec leaves every element undefined" : "";
  }

  int64_t count(Verdict verdict) const { return tally_[static_cast<int>(verdict)]; }
  int64_t total() const { return std::accumulate(tally_.begin(), tally_.end(), int64_t{0}); }

  const Case& case_;
  const ReferenceRun& reference_;
  const CompareSettings& settings_;
  bool is_stored_ = false;  // of the data set at hand
  bool lacks_expected_value_ = false;
  Tally tally_{};
  Strings faults_;
  std::vector<OutputDiff> outputs_;
  std::vector<ComparedOutput> compared_;
};

}  // namespace

Comparison compare_outputs(const CaseOutputs& actual, const Case& test_case,
                           const ReferenceRun& reference, const CompareSettings& settings) {
  Comparer comparer(test_case, reference, settings);
  for (size_t i = 0; i < test_case.data_sets.size(); ++i)
    comparer.compare_data_set(i, actual.at(i));
  return std::move(comparer).finish();
}

}  // namespace conformance

#include "reference/ops/traits.h"

#include <algorithm>
#include <map>
#include <set>

#include "reference/ops/math/reductions.h"

namespace conformance {
namespace {

using TermCount = int64_t (*)(const Call&);

bool is_standard(const Node& node) { return node.domain == kDefaultDomain && !node.function; }

int64_t elements_from(const Tensor& x, int64_t axis) {
  return element_count(x.shape(), std::min(axis, x.rank()), x.rank());
}

int64_t last_axis(const Call& call) { return call.tracked(0).dim(-1); }
int64_t channels(const Call& call) { return call.tracked(0).dim(1); }
int64_t plane(const Call& call) { return elements_from(call.tracked(0), 2); }
int64_t filter(const Call& call) { return elements_from(call.tracked(1), 1); }
int64_t window(const Call& call) { return element_count(call.integers("kernel_shape")); }
int64_t named_axis(const Call& call) { return call.tracked(0).dim(call.integer("axis")); }
int64_t scanned_axis(const Call& call) { return call.tracked(0).dim(call.input_integer(1)); }
int64_t gemm_depth(const Call& call) { return call.tracked(0).dim(call.flag("transA") ? 0 : 1); }
int64_t gate(const Call& call) { return call.tracked(1).dim(2) + call.tracked(2).dim(2); }
int64_t group(const Call& call) {
  return channels(call) / call.integer("num_groups") * plane(call);
}
int64_t loss_terms(const Call& call) { return std::max(channels(call), call.tracked(1).size()); }

int64_t transposed_filter(const Call& call) {
  return channels(call) / call.integer("group") * elements_from(call.tracked(1), 2);
}

int64_t trailing_axes(const Call& call) {
  const Tensor& x = call.tracked(0);
  const int64_t axis = call.integer("axis");
  return elements_from(x, axis < 0 ? axis + x.rank() : axis);
}

int64_t softmax_lane(const Call& call) {
  return call.version() >= 13 ? named_axis(call) : trailing_axes(call);
}

int64_t reduced_lane(const Call& call) {
  const Tensor& x = call.tracked(0);
  const std::vector<bool> is_reduced = reduced_axes(call, x.rank());
  int64_t count = 1;
  for (int64_t axis = 0; axis < x.rank(); ++axis) count *= is_reduced[axis] ? x.dim(axis) : 1;
  return count;
}

int64_t standardised_axes(const Call& call) {
  const Tensor& x = call.tracked(0);
  int64_t count = call.integers("axes").empty() ? x.size() : 1;
  for (const int64_t axis : call.integers("axes")) count *= x.dim(axis);
  return count;
}

int64_t batch_statistic(const Call& call) { return call.tracked(0).dim(0) * plane(call); }

bool uses_given_statistics(const Call& call) {
  return call.node().op == "BatchNormalization" && !call.flag_or("training_mode", false) &&
         call.flag_or("is_test", true) && call.output_count() == 1;
}

// An estimate, where the exact count would take the operator's own parsing.
int64_t longest_axis(const Call& call) {
  int64_t longest = 1;
  for (const Value& input : call.values()) {
    if (!input.is_tensor()) continue;
    for (const int64_t length : input.tensor().shape()) longest = std::max(longest, length);
  }
  return longest;
}

const std::map<std::string_view, std::pair<Summation, TermCount>>& sums() {
  using enum Summation;
  static const std::map<std::string_view, std::pair<Summation, TermCount>> table = {
      {"Attention", {Products, longest_axis}},
      {"AveragePool", {Statistic, window}},
      {"BatchNormalization", {Centring, batch_statistic}},
      {"Conv", {Products, filter}},
      {"ConvTranspose", {Products, transposed_filter}},
      {"CumSum", {Plain, scanned_axis}},
      {"DeformConv", {Products, filter}},
      {"Einsum", {Products, longest_axis}},
      {"GRU", {Gated, gate}},
      {"Gemm", {Products, gemm_depth}},
      {"GlobalAveragePool", {Statistic, plane}},
      {"GlobalLpPool", {Statistic, plane}},
      {"GroupNormalization", {Centring, group}},
      {"InstanceNormalization", {Centring, plane}},
      {"LSTM", {Gated, gate}},
      {"LayerNormalization", {Centring, trailing_axes}},
      {"LinearAttention", {Products, longest_axis}},
      {"LogSoftmax", {Logarithm, softmax_lane}},
      {"LpNormalization", {Statistic, named_axis}},
      {"LpPool", {Statistic, window}},
      {"MatMul", {Products, last_axis}},
      {"MeanVarianceNormalization", {Centring, standardised_axes}},
      {"NegativeLogLikelihoodLoss", {Statistic, loss_terms}},
      {"RMSNormalization", {Statistic, trailing_axes}},
      {"RNN", {Gated, gate}},
      {"ReduceL1", {Plain, reduced_lane}},
      {"ReduceL2", {Statistic, reduced_lane}},
      {"ReduceLogSum", {Logarithm, reduced_lane}},
      {"ReduceLogSumExp", {Logarithm, reduced_lane}},
      {"ReduceMean", {Statistic, reduced_lane}},
      {"ReduceSum", {Plain, reduced_lane}},
      {"ReduceSumSquare", {Plain, reduced_lane}},
      {"Softmax", {Exponentials, softmax_lane}},
      {"SoftmaxCrossEntropyLoss", {Logarithm, loss_terms}}};
  return table;
}

Precision coarsest_precision_of(const Call& call) {
  // ONNX's function bodies compute the scale of these in float32.
  const bool has_float32_scale =
      call.node().op == "Attention" || call.node().op == "LinearAttention";
  Precision precision = has_float32_scale ? Precision::Float32 : Precision::Exact;
  for (const Value& input : call.values()) {
    if (input.is_tensor()) precision = std::max(precision, info(input.tensor().dtype()).precision);
  }
  for (const std::string_view name : {"stash_type", "softmax_precision"}) {
    if (call.has(name)) precision = std::max(precision, info(call.dtype(name)).precision);
  }
  return precision;
}

bool cast_loses_digits(const Call& call) {
  const Tensor& x = call.tracked(0);
  if (!is_float(x.dtype())) return false;
  if (call.version() == 1) return true;
  const DType to = call.has_input(1) ? call.tracked(1).dtype() : call.dtype("to");
  return to != x.dtype() && (!is_float(to) || info(to).bits <= info(x.dtype()).bits);
}

Steps steps_of(const Call& call) {
  static const std::set<std::string_view> grids = {
      "Ceil", "DynamicQuantizeLinear", "Floor", "Mod", "Range", "Round"};
  static const std::set<std::string_view> choices = {
      "ArgMax",  "ArgMin", "Equal",       "Greater",           "GreaterOrEqual",
      "Hardmax", "Less",   "LessOrEqual", "NonMaxSuppression", "NonZero",
      "Shrink",  "Sign",   "TopK",        "ThresholdedRelu",   "Unique"};
  static const std::set<std::string_view> classifiers = {
      "Binarizer",    "LinearClassifier",       "SVMClassifier",
      "TreeEnsemble", "TreeEnsembleClassifier", "TreeEnsembleRegressor"};
  const Node& node = call.node();
  if (node.domain == kMlDomain && classifiers.contains(node.op)) return Steps::Choice;
  if (!is_standard(node)) return Steps::None;
  if (node.op == "QuantizeLinear") return Steps::Quantiser;
  const bool is_cast = node.op == "Cast" || node.op == "CastLike";
  if (grids.contains(node.op) || (is_cast && cast_loses_digits(call))) return Steps::Grid;
  const bool picks_a_cell = (node.op == "MaxPool" && call.wants_output(1)) ||
                            (node.op == "GridSample" && call.text("mode") == "nearest");
  return choices.contains(node.op) || picks_a_cell ? Steps::Choice : Steps::None;
}

}  // namespace

OperatorTraits traits_of(const Call& call) {
  const auto found = sums().find(call.node().op);
  if (found == sums().end() || !is_standard(call.node()) || !is_float(call.tracked(0).dtype())) {
    return {.steps = steps_of(call)};
  }
  const auto& [summation, count_terms] = found->second;
  const Precision precision = coarsest_precision_of(call);
  if (uses_given_statistics(call)) return {Summation::Statistic, 1, precision};
  const int64_t terms = std::max<int64_t>(count_terms(call), 1);
  // The bound of so few is tight, and they standardise to much the same whatever their values.
  constexpr int64_t kFewTerms = 8;
  if (summation == Summation::Centring && terms <= kFewTerms) return {};
  return {summation, terms, precision};
}

bool may_draw_at_random(const Node& node) {
  static const std::set<std::string_view> draws = {"Bernoulli",     "Multinomial",
                                                   "RandomNormal",  "RandomNormalLike",
                                                   "RandomUniform", "RandomUniformLike"};
  return is_standard(node) &&
         (draws.contains(node.op) || (node.op == "Dropout" && node.inputs.size() > 2));
}

bool has_unordered_outputs(const Node& node) {
  if (!is_standard(node) || node.op != "TopK") return false;
  const Attribute* sorted = node.attribute("sorted");
  return sorted != nullptr && sorted->integers == std::vector<int64_t>{0};
}

}  // namespace conformance

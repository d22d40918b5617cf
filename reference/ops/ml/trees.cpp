#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/ml/attributes.h"
#include "reference/ops/ml/forest.h"
#include "reference/ops/ml/ml.h"

namespace conformance {
namespace {

using Test = Forest::Test;

enum class Aggregate : uint8_t { Average, Sum, Min, Max };

Aggregate aggregate_of(const Call& call) {
  return static_cast<Aggregate>(
      choice_attribute(call, "aggregate_function", {"AVERAGE", "SUM", "MIN", "MAX"}));
}

bool passes(const Forest::Node& node, double feature) {
  if (std::isnan(feature)) return node.nan_is_true;
  switch (node.test) {
    case Test::Leq:
      return feature <= node.values[0];
    case Test::Lt:
      return feature < node.values[0];
    case Test::Gte:
      return feature >= node.values[0];
    case Test::Gt:
      return feature > node.values[0];
    case Test::Neq:
      return feature != node.values[0];
    default:
      return std::ranges::find(node.values, feature) != node.values.end();
  }
}

// `doubt` grows if rounding may lead another engine to another leaf.
const Forest::Node& leaf_for(const Forest& forest, int64_t root, const Tensor& x, int64_t row,
                             double& doubt) {
  const Forest::Node* node = &forest.nodes[root];
  while (node->test != Test::Leaf) {
    const int64_t offset = row * x.dim(1) + node->feature;
    // Engines compare integers as floats.
    const Real feature = is_float(x.dtype()) ? x.real(offset) : as_float32(x, offset);
    for (const double value : node->values) {
      if (!order_is_certain(feature, value)) doubt += exact_or_unbounded(feature.error);
    }
    node = &forest.nodes[passes(*node, feature.value) ? node->if_true : node->if_false];
  }
  return *node;
}

// A target that no leaf votes for scores 0.
Real combine(const Row& weights, Aggregate aggregate, int64_t trees, Real base) {
  if (weights.empty()) return base;
  Sum sum;
  Real extreme = weights[0];
  for (const Real weight : weights) {
    sum.add(weight);
    extreme = aggregate == Aggregate::Min ? min(extreme, weight) : max(extreme, weight);
  }
  if (aggregate == Aggregate::Sum) {
    if (base.value != 0) sum.add(base);
    return sum.total();
  }
  const Real score =
      aggregate == Aggregate::Average ? sum.total() / static_cast<double>(trees) : extreme;
  return base.value == 0 ? score : score + base;
}

class Ensemble {
 public:
  Ensemble(const Call& call, Forest forest, int64_t targets, Precision precision)
      : forest_(std::move(forest)),
        targets_(targets),
        precision_(precision),
        base_values_(optional_numbers(call, "base_values")) {
    require(base_values_.empty() || std::ssize(base_values_) == targets,
            "base_values must have {} entries, not {}", targets, base_values_.size());
    for (const Forest::Node& node : forest_.nodes) {
      for (const Forest::Vote& vote : node.votes) {
        require(0 <= vote.target && vote.target < targets,
                "a leaf votes for target {}, but there are {}", vote.target, targets);
      }
    }
  }

  Row scores(const Tensor& x, int64_t row, Aggregate aggregate) const {
    std::vector<Row> weights(targets_);
    double doubt = 0;
    for (const int64_t root : forest_.roots) {
      for (const Forest::Vote& vote : leaf_for(forest_, root, x, row, doubt).votes) {
        weights[vote.target].push_back(rounded(vote.weight, precision_));
      }
    }
    Row scores(targets_);
    for (int64_t i = 0; i < targets_; ++i) {
      const Real base = rounded(base_values_.empty() ? 0 : base_values_[i], precision_);
      scores[i] = combine(weights[i], aggregate, std::ssize(forest_.roots), base);
      scores[i].error += doubt;
    }
    return scores;
  }

 private:
  Forest forest_;
  int64_t targets_;
  Precision precision_;
  std::vector<double> base_values_;
};

int64_t highest_target(const Forest& forest) {
  int64_t highest = 0;
  for (const Forest::Node& node : forest.nodes) {
    for (const Forest::Vote& vote : node.votes) highest = std::max(highest, vote.target);
  }
  return std::min(highest, INT64_MAX - 1);
}

Outputs regress_by_forest(const Call& call, const Tensor& x, Forest forest, DType dtype) {
  const int64_t targets = call.integer_or("n_targets", highest_target(forest) + 1);
  const Aggregate aggregate = aggregate_of(call);
  const Ensemble ensemble(call, std::move(forest), targets, info(dtype).precision);
  return regress(call, x, targets, dtype,
                 [&](int64_t row) { return ensemble.scores(x, row, aggregate); });
}

}  // namespace

Outputs tree_ensemble(const Call& call) {
  const Tensor x = feature_rows(call);
  for (const std::string_view name : {"nodes_splits", "leaf_weights", "membership_values"}) {
    require(!call.has(name) || call.tensor_attribute(name).dtype() == x.dtype(),
            "{} must have the type of the input", name);
  }
  return regress_by_forest(call, x, read_positional_forest(call, x.dim(1)), x.dtype());
}

Outputs tree_ensemble_regressor(const Call& call) {
  const Tensor x = feature_rows(call);
  return regress_by_forest(call, x, read_forest_by_ids(call, "target", x.dim(1)), DType::Float32);
}

Outputs tree_ensemble_classifier(const Call& call) {
  const Tensor x = feature_rows(call);
  const Tensor labels = one_list_of(call, {"classlabels_int64s", "classlabels_strings"});
  const PostTransform transform = post_transform_of(call);
  Forest forest = read_forest_by_ids(call, "class", x.dim(1));

  // Converters store a model of two classes as votes for class 0 that score class 1. They are
  // probabilities if none is negative.
  const bool has_lone_score = labels.size() == 2 && highest_target(forest) == 0 &&
                              optional_numbers(call, "base_values").size() < 2;
  const bool is_probability = std::ranges::none_of(optional_numbers(call, "class_weights"),
                                                   [](double weight) { return weight < 0; });
  const Ensemble ensemble(call, std::move(forest), has_lone_score ? 1 : labels.size(),
                          Precision::Float32);

  return classify(call, x, labels.size(), labels, [&](int64_t row) -> Prediction {
    const Row scores = ensemble.scores(x, row, Aggregate::Sum);
    if (!has_lone_score) return {top_class(scores), scores};
    return {class_by_threshold(scores[0], is_probability ? 0.5 : 0),
            both_scores(scores[0], is_probability, transform)};
  });
}

}  // namespace conformance

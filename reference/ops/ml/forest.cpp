#include "reference/ops/ml/forest.h"

#include <cmath>
#include <map>
#include <set>

#include "reference/ops/ml/attributes.h"

namespace conformance {
namespace {

using Test = Forest::Test;

std::vector<int64_t> column(const Call& call, std::string_view name, size_t length) {
  std::vector<int64_t> values = call.integers_or(name, {});
  if (values.empty() && name == "nodes_missing_value_tracks_true") values.resize(length);
  require(values.size() == length, "{} must have {} entries, not {}", name, length, values.size());
  return values;
}

int64_t checked_index(int64_t index, size_t count, std::string_view what) {
  require(0 <= index && index < static_cast<int64_t>(count), "{} {} does not exist", what, index);
  return index;
}

// With what both encodings store alike.
Forest with_tests(const Call& call, const std::vector<Test>& tests,
                  const std::vector<double>& thresholds, int64_t features) {
  require(thresholds.size() == tests.size(), "there must be one threshold for each node");
  const auto feature_ids = column(call, "nodes_featureids", tests.size());
  const auto nan_is_true = column(call, "nodes_missing_value_tracks_true", tests.size());
  Forest forest;
  for (size_t i = 0; i < tests.size(); ++i) {
    if (tests[i] != Test::Leaf) checked_index(feature_ids[i], features, "feature");
    forest.nodes.push_back({tests[i], feature_ids[i], {thresholds[i]}, nan_is_true[i] != 0});
  }
  return forest;
}

std::vector<int64_t> parent_counts(const Forest& forest) {
  std::vector<int64_t> parents(forest.nodes.size());
  for (const Forest::Node& node : forest.nodes) {
    if (node.test == Test::Leaf) continue;
    ++parents[node.if_true];
    ++parents[node.if_false];
  }
  return parents;
}

// Removes nodes without parents until none is left; a cycle stays behind.
void require_no_cycle(const Forest& forest) {
  std::vector<int64_t> parents = parent_counts(forest);
  std::vector<int64_t> removed;
  for (int64_t i = 0; i < std::ssize(parents); ++i) {
    if (parents[i] == 0) removed.push_back(i);
  }
  for (size_t next = 0; next < removed.size(); ++next) {
    const Forest::Node& node = forest.nodes[removed[next]];
    if (node.test == Test::Leaf) continue;
    for (const int64_t child : {node.if_true, node.if_false}) {
      if (--parents[child] == 0) removed.push_back(child);
    }
  }
  require(removed.size() == forest.nodes.size(), "a tree has a cycle");
}

void read_members(const Call& call, Forest& forest) {
  const std::vector<double> members = optional_numbers(call, "membership_values");
  size_t next = 0;
  for (Forest::Node& node : forest.nodes) {
    if (node.test != Test::Member) continue;
    require(next < members.size(), "membership_values must hold a set for each BRANCH_MEMBER node");
    node.values.clear();
    for (; next < members.size() && !std::isnan(members[next]); ++next) {
      node.values.push_back(members[next]);
    }
    ++next;
  }
  require(next >= members.size(), "membership_values has more sets than BRANCH_MEMBER nodes");
}

}  // namespace

Forest read_positional_forest(const Call& call, int64_t features) {
  std::vector<Test> tests;
  for (const int64_t mode : call.tensor_attribute("nodes_modes").integers()) {
    tests.push_back(
        static_cast<Test>(checked_index(mode, static_cast<size_t>(Test::Leaf), "mode")));
  }
  Forest forest =
      with_tests(call, tests, call.tensor_attribute("nodes_splits").numbers(), features);
  read_members(call, forest);

  const std::vector<double> weights = call.tensor_attribute("leaf_weights").numbers();
  const auto targets = column(call, "leaf_targetids", weights.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    forest.nodes.push_back({.votes = {{targets[i], weights[i]}}});
  }
  for (const bool branch : {true, false}) {
    const std::string prefix = branch ? "nodes_true" : "nodes_false";
    const auto ids = column(call, prefix + "nodeids", tests.size());
    const auto is_leaf = column(call, prefix + "leafs", tests.size());
    for (size_t i = 0; i < tests.size(); ++i) {
      (branch ? forest.nodes[i].if_true : forest.nodes[i].if_false) =
          is_leaf[i] != 0 ? std::ssize(tests) + checked_index(ids[i], weights.size(), "leaf")
                          : checked_index(ids[i], tests.size(), "node");
    }
  }
  for (const int64_t root : call.integers("tree_roots")) {
    forest.roots.push_back(checked_index(root, tests.size(), "node"));
  }
  require_no_cycle(forest);
  return forest;
}

Forest read_forest_by_ids(const Call& call, std::string_view prefix, int64_t features) {
  std::vector<Test> tests;
  for (const std::string& mode : call.texts("nodes_modes")) {
    const int64_t position = choice_of(
        "nodes_modes", mode,
        {"BRANCH_LEQ", "BRANCH_LT", "BRANCH_GTE", "BRANCH_GT", "BRANCH_EQ", "BRANCH_NEQ", "LEAF"});
    tests.push_back(mode == "LEAF" ? Test::Leaf : static_cast<Test>(position));
  }
  Forest forest = with_tests(call, tests, optional_numbers(call, "nodes_values"), features);

  const auto trees = column(call, "nodes_treeids", tests.size());
  const auto ids = column(call, "nodes_nodeids", tests.size());
  std::map<std::pair<int64_t, int64_t>, int64_t> positions;
  for (size_t i = 0; i < tests.size(); ++i) {
    require(positions.emplace(std::pair(trees[i], ids[i]), i).second, "tree {} has node {} twice",
            trees[i], ids[i]);
  }
  const auto position_of = [&](int64_t tree, int64_t id) {
    const auto found = positions.find({tree, id});
    require(found != positions.end(), "tree {} has no node {}", tree, id);
    return found->second;
  };

  const auto true_ids = column(call, "nodes_truenodeids", tests.size());
  const auto false_ids = column(call, "nodes_falsenodeids", tests.size());
  for (size_t i = 0; i < tests.size(); ++i) {
    if (tests[i] == Test::Leaf) continue;
    forest.nodes[i].if_true = position_of(trees[i], true_ids[i]);
    forest.nodes[i].if_false = position_of(trees[i], false_ids[i]);
  }
  require_no_cycle(forest);

  const std::vector<double> weights = optional_numbers(call, fmt::format("{}_weights", prefix));
  const auto vote_trees = column(call, fmt::format("{}_treeids", prefix), weights.size());
  const auto vote_nodes = column(call, fmt::format("{}_nodeids", prefix), weights.size());
  const auto targets = column(call, fmt::format("{}_ids", prefix), weights.size());
  for (size_t i = 0; i < weights.size(); ++i) {
    forest.nodes[position_of(vote_trees[i], vote_nodes[i])].votes.push_back(
        {targets[i], weights[i]});
  }

  const std::vector<int64_t> parents = parent_counts(forest);
  std::set<int64_t> rooted;
  for (int64_t i = 0; i < std::ssize(tests); ++i) {
    if (parents[i] == 0 && rooted.insert(trees[i]).second) forest.roots.push_back(i);
  }
  return forest;
}

}  // namespace conformance

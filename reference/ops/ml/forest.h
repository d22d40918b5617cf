#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

// The decision trees of all three tree operators. Indices in it are checked, and it has no cycle.
struct Forest {
  enum class Test : uint8_t { Leq, Lt, Gte, Gt, Eq, Neq, Member, Leaf };

  struct Vote {
    int64_t target;
    double weight;
  };

  struct Node {
    Test test = Test::Leaf;
    int64_t feature = 0;
    std::vector<double> values;  // the threshold, or the members
    bool nan_is_true = false;
    int64_t if_true = 0;
    int64_t if_false = 0;
    std::vector<Vote> votes;  // of a leaf
  };

  std::vector<Node> nodes;
  std::vector<int64_t> roots;
};

// TreeEnsemble's encoding, where nodes and leaves are numbered by position.
Forest read_positional_forest(const Call& call, int64_t features);

// That of the older operators, where nodes have ids. Votes are in attributes named `prefix`_*.
Forest read_forest_by_ids(const Call& call, std::string_view prefix, int64_t features);

}  // namespace conformance

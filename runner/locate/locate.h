#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runner/locate/probe.h"
#include "runner/locate/subgraphs.h"

namespace conformance {

// docs/locate.md says what each means.
enum class Conclusion { WrongNode, WrongRun, Accumulated, Unexplained, Incomplete, NothingWrong };

std::string_view name_of(Conclusion finding);

struct Culprit {
  NodeSet nodes;
  Case subgraph;
  Result result;
};

struct UnjudgedNode {
  size_t node = 0;
  std::string reason;
};

struct Location {
  Conclusion finding = Conclusion::NothingWrong;
  Result whole;
  // The largest error of an output of the whole model, over that output's largest magnitude.
  double drift = 0;
  int64_t right_count = 0;
  std::vector<UnjudgedNode> unjudged;
  std::optional<Culprit> culprit;
};

// Throws UsageError for an invalid case, and Cancelled.
Location locate(const Case& test_case, Probe& probe);

}  // namespace conformance

#pragma once

// What the operators that run a subgraph share.

#include <functional>

#include "reference/ops/kernel.h"

namespace conformance {

void require_signature(const Graph& graph, std::string_view name, int64_t inputs, int64_t outputs);

// Throws LimitExceeded above Limits::loop_iterations.
void require_iterations_within_limit(int64_t count);

// Collects what the body of a Loop or Scan yields, from its output `first` on.
class ScanOutputs {
 public:
  ScanOutputs(const Call& call, const Graph& body, int64_t first);

  int64_t size() const { return std::ssize(columns_); }

  // Takes all the outputs of one iteration.
  void append(const Values& yielded);

  // Each output's elements, stacked along a new first axis. After no iteration their types and
  // shapes are those that the body declares or, failing that, yields for `trial_inputs`.
  std::vector<Tensor> stacked(const std::function<Values()>& trial_inputs) const;

 private:
  std::vector<Tensor> empty_stacks(const std::function<Values()>& trial_inputs) const;

  const Call& call_;
  const Graph& body_;
  int64_t first_;
  int64_t bytes_ = 0;
  std::vector<std::vector<Tensor>> columns_;
};

}  // namespace conformance

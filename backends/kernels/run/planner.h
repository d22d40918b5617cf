#pragma once

#include "backends/kernels/run/user_kernels.h"

namespace conformance::kernels {

// Turns a graph into launches, for one set of inputs. An operator with no kernel is replaced by
// its function body, if ONNX gives it one.
class Planner {
 public:
  // `reader` is called when a node's shapes depend on a tensor's values.
  Planner(Plan& plan, const UserKernels& user_kernels, Reader reader)
      : plan_(plan), user_kernels_(user_kernels), reader_(std::move(reader)) {}

  // Returns the graph's outputs, each of which a launch writes.
  std::vector<Operand> add_model(const Graph& graph, const Values& inputs);

 private:
  using Operands = std::vector<Operand>;

  void require_kernels(const Graph& graph) const;
  Operands add_graph(const Graph& graph, const Operands& inputs);
  Operands add_generated(const Node& node, const Operands& inputs, Derived& derived);
  Operands add_users(const Graph& graph, const Node& node, const Operands& inputs);
  static Operands declared_outputs(const Graph& graph, const Node& node);
  Operand copy_of(const Operand& operand, const std::string& name);

  Plan& plan_;
  const UserKernels& user_kernels_;
  Reader reader_;
};

}  // namespace conformance::kernels

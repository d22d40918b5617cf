#pragma once

#include "reference/numeric/arithmetic.h"
#include "reference/ops/kernel.h"

namespace conformance {

// The gradient with respect to one tensor, as its terms come in.
using Adjoint = std::vector<Sum>;

// One output of one node, in the backward pass. A rule hands `dy` on to the node's inputs.
struct BackwardStep {
  const Call& gradient_call;
  const Node& node;
  const Values& inputs;
  const std::vector<Adjoint*>& adjoints;  // of the inputs; null where none is wanted
  int64_t output;
  const Tensor& y;
  const Tensor& dy;

  bool has_input(size_t index) const { return index < inputs.size() && !inputs[index].is_none(); }
  const Tensor& x(size_t index) const { return inputs[index].tensor(); }
  void add(size_t input, int64_t offset, Real term) const {
    if (adjoints[input] != nullptr) (*adjoints[input])[offset].add(term);
  }
};

using DerivativeRule = void (*)(const BackwardStep&);

// Throws Unsupported, which names the operator, if it has none.
DerivativeRule derivative_rule(const Node& node);

}  // namespace conformance

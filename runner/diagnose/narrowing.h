#pragma once

// A model as an engine would run it in a narrower floating-point format.

#include "reference/exec/registry.h"
#include "runner/config/arithmetic.h"

namespace conformance {

struct Narrowing {
  enum class Scope {
    Factors,   // the two operands of matrix products and convolutions
    Operands,  // every input of every node
  };

  const NarrowFormat* format;
  Scope scope;
  bool truncates = false;
};

bool is_dot_product(const Node& node);

// A copy of `model` with nodes that round the operands in its main graph. Only
// narrowing_registry() can run it.
Model narrowed(const Model& model, const Narrowing& narrowing);

const Registry& narrowing_registry();

}  // namespace conformance

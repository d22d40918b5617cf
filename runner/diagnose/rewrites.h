#pragma once

// The fault hypotheses that come from an operator's schema.

#include <functional>
#include <vector>

#include "runner/diagnose/observation.h"

namespace conformance {

// A fault of an operator affects all its nodes, so a rewrite is offered every node of a model.
struct Rewrite {
  Diagnosis diagnosis;
  Prior prior = Prior::Unlikely;
  std::function<void(Node&)> change;
};

// One attribute of `node` with another value. Axes are tried up to `rank`.
std::vector<Rewrite> attribute_rewrites(const Node& node, int64_t rank);

// Every other version of the operator of `node`, the nearest first.
std::vector<Rewrite> version_rewrites(const Node& node);

}  // namespace conformance

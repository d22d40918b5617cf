#pragma once

// What a judge needs to know of an operator's arithmetic, by its domain and name.

#include <cstdint>

#include "reference/exec/call.h"

namespace conformance {

// How an operator adds many terms. For these a worst-case bound is far above the usual error.
enum class Summation {
  None,
  Plain,         // of its first input's elements
  Products,      // of the products of its first two inputs' elements
  Statistic,     // and then divides by the count, a norm or a deviation
  Centring,      // for a mean that it then subtracts from the same elements
  Exponentials,  // and then divides by the sum
  Logarithm,     // and then takes the logarithm, which turns a relative error into an absolute one
  Gated,         // of products, which feed saturating functions step after step
};

// How the smallest change of an input can make an output jump.
enum class Steps {
  None,
  Grid,       // it rounds to the nearest of many values
  Quantiser,  // the same, by a fixed scale, which engines fuse into integer kernels
  Choice,     // it compares or ranks
};

struct OperatorTraits {
  Summation summation = Summation::None;
  int64_t terms = 1;                       // in the longest sum
  Precision precision = Precision::Exact;  // the coarsest that the spec lets a sum pass through
  Steps steps = Steps::None;
};

// The node must be valid for these inputs.
OperatorTraits traits_of(const Call& call);

// Whether the node draws, for at least some inputs.
bool may_draw_at_random(const Node& node);

// Whether the node's outputs may come in any order along its axis, the same for all of them.
bool has_unordered_outputs(const Node& node);

}  // namespace conformance

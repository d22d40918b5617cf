#pragma once

// What a judge needs to know of an operator, besides its results.

#include <cstdint>

namespace conformance {

class Call;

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

// What one element of the output costs.
enum class Cost {
  Constant,
  Terms,        // as many operations as its sum or its window has terms
  Reduction,    // its share of the input
  Superlinear,  // about the root of the inputs' size, as for a product of square matrices
};

enum class Windows { None, Pooling, Averaging, Convolution, TransposedConvolution };

struct Traits {
  Summation summation = Summation::None;
  int64_t (*terms)(const Call&) = nullptr;  // in the longest sum or window
  Cost cost = Cost::Constant;
  Windows windows = Windows::None;
  int weights_input = 1;        // of a convolution
  bool is_dot_product = false;  // each element is one sum of products of floats, plus any bias
  Steps steps = Steps::None;
  bool (*has_steps)(const Call&) = nullptr;  // where that depends on the node
  bool draws_at_random = false;

  bool is_pool() const { return windows == Windows::Pooling || windows == Windows::Averaging; }
};

}  // namespace conformance

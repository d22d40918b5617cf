#pragma once

#include <string>
#include <vector>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/kernel.h"
#include "reference/ops/nn/activations.h"

// What RNN, GRU and LSTM share: their inputs, and the walk along each sequence.
namespace conformance {

using Reals = std::vector<Real>;

// The weights and functions of one direction. A row is gate * hidden + unit.
struct Layer {
  int64_t hidden = 0;
  Precision precision = Precision::Exact;
  Reals input_weights;
  Reals recurrent_weights;
  Reals biases;     // Wb, then Rb
  Reals peepholes;  // empty if the node has none
  std::vector<Activation> activations;
  double clip = kUnbounded;

  // Adds the terms of x * W^T + Wb, and of h * R^T + Rb.
  void add_input(Sum& sum, int64_t row, const Reals& x) const;
  void add_recurrence(Sum& sum, int64_t row, const Reals& h) const;
  // Both in one sum.
  Sum gate(int64_t row, const Reals& x, const Reals& h) const;
  Real clipped(Real x) const;
  Real activate(int64_t function, const Sum& sum) const {
    return activations[function](clipped(sum.total()));
  }
};

struct State {
  Reals hidden;
  Reals cell;
};

struct Cell {
  int64_t gates;
  std::vector<std::string> default_activations;
  State (*step)(const Call& call, const Layer& layer, const Reals& x, const State& previous);
};

// Y, Y_h and Y_c.
Outputs run_recurrence(const Call& call, const Cell& cell);

}  // namespace conformance

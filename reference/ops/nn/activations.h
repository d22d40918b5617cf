#pragma once

#include <string>
#include <vector>

#include "reference/ops/kernel.h"

namespace conformance {

// One of the functions that RNN, GRU and LSTM may name.
struct Activation {
  Real (*function)(Real x, double alpha, double beta) = nullptr;
  double alpha = 0;
  double beta = 0;

  Real operator()(Real x) const { return function(x, alpha, beta); }
};

// The functions of all directions, in order. `defaults` are those of one direction.
std::vector<Activation> read_activations(const Call& call, const std::vector<std::string>& defaults,
                                         int64_t directions);

}  // namespace conformance

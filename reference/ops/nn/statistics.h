#pragma once

#include <functional>
#include <vector>

#include "reference/ops/kernel.h"

namespace conformance {

// Elements that are normalised together.
struct Population {
  int64_t index = 0;  // row-major over the axes that are not reduced
  std::vector<int64_t> offsets;
  std::vector<Real> values;
};

// Visits, in parallel, the elements of x that differ only along `axes`, cast to `precision`.
void for_each_population(const Call& call, const Tensor& x, const std::vector<int64_t>& axes,
                         Precision precision, const std::function<void(const Population&)>& visit);

struct Moments {
  Real mean;
  Real variance;
};

// The bounds admit two passes and Welford's method, but not the cancellation of E[x^2] - E[x]^2.
Moments moments_of(const std::vector<Real>& values);

Real sum_of_squares(const std::vector<Real>& values);

// (x - mean) * factor, and then + bias. Engines may fold the two into x * a + b.
Real standardize(Real x, Real mean, Real factor);
Real add_bias(Real x, Real bias);

}  // namespace conformance

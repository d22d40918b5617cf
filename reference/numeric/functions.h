#pragma once

#include "reference/core/real.h"

namespace conformance {

// What a correct engine's math library may add to a function's exact value.
struct Budget {
  double ulps;          // relative to the result
  double absolute = 0;  // in ULPs of 1, for approximations that are not relatively accurate
};

// f(x) for an f that does not change direction between x - error and x + error.
Real monotonic(Real x, double (*f)(double), Budget budget);

// f(x) for an f whose slope is at most `slope` in magnitude.
Real lipschitz(Real x, double (*f)(double), double slope, Budget budget);

Real sqrt(Real x);
Real exp(Real x);
Real expm1(Real x);
Real log(Real x);
Real log1p(Real x);
Real sin(Real x);
Real cos(Real x);
Real tanh(Real x);
Real erf(Real x);
Real sigmoid(Real x);
Real softsign(Real x);
// log(1 + exp(x))
Real softplus(Real x);
Real pow(Real base, Real exponent);

}  // namespace conformance

#pragma once

#include <cstdint>

#include "reference/core/real.h"

namespace conformance {

// Each operation carries its operands' bounds forward and adds its own rounding. A result that
// the precision holds exactly, from exact operands, stays exact.
Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator*(Real a, Real b);
// Allows for multiplying by a rounded reciprocal, as compilers and GPUs do.
Real operator/(Real a, Real b);
Real operator-(Real a);

Real abs(Real a);
// A NaN in either operand gives NaN.
Real max(Real a, Real b);
Real min(Real a, Real b);

// The same number, with later operations on it done in `precision`.
inline Real in_precision(Real a, Precision precision) { return {a.value, a.error, precision}; }

// `a` after one more rounding to `precision`, which a correct engine may do or skip.
Real rounded(Real a, Precision precision);

// Whether every correct engine finds a < b, a == b or a > b as the values here do.
bool order_is_certain(Real a, Real b);

// A sum whose bound holds for any order of addition: gamma(n - 1) times the sum of magnitudes.
class Sum {
 public:
  // The sum is done in the coarsest of `precision` and those of its terms.
  explicit Sum(Precision precision = Precision::Exact) : precision_(precision) {}

  void add(Real term);
  Real total() const;

 private:
  Precision precision_;
  int64_t count_ = 0;
  double value_ = 0;
  double magnitude_ = 0;
  double error_ = 0;
  bool all_integers_ = true;
};

// The relative error that `roundings` successive roundings can add up to.
double gamma(int64_t roundings, Precision precision);

}  // namespace conformance

#pragma once

#include <vector>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/kernel.h"
#include "reference/ops/math/number.h"

namespace conformance {

// The elements that are combined into one result.
using Lane = std::vector<Number>;
// A lane, and what an operator makes of it, take many times the memory of its elements.
inline constexpr int64_t kBytesPerLaneElement = 2 * sizeof(Number);

Number product_of(const Number& a, const Number& b, DType dtype);
Number magnitude_of(const Number& x, DType dtype);

// These accumulate in the type of the call's first input. Their bounds hold for any order.

class RunningSum {
 public:
  explicit RunningSum(const Call& call) : call_(call), real_(call.precision()) {}

  void include(const Number& term);
  Number result() const;
  // For integers: the sum before it wraps.
  Number unwrapped() const { return Number::of_whole(whole_, whole_error_); }

 private:
  const Call& call_;
  Sum real_;
  Wide whole_ = 0;
  double whole_error_ = 0;
};

class RunningProduct {
 public:
  explicit RunningProduct(const Call& call);

  void include(const Number& factor);
  Number result() const;

 private:
  const Call& call_;
  Wide whole_ = 1;
  double value_ = 1;
  double inherited_ = 0;
  // The order that comes closest to overflow and underflow takes these two apart.
  Real growing_;
  Real shrinking_;
};

Number sum_of(const Call& call, const Lane& lane);
// Undefined for an empty lane. The mean of integers is truncated.
Number mean_of(const Call& call, const Lane& lane);

}  // namespace conformance

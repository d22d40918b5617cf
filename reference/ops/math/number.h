#pragma once

#include <compare>
#include <cstdint>
#include <functional>

#include "reference/core/tensor.h"

namespace conformance {

// Holds every int64 and every uint64, so one formula serves both.
using Wide = __int128;

// One element of any real-valued type. An integer keeps all its bits beside its rounded Real.
struct Number {
  Wide whole = 0;
  Real real;
  bool is_whole = false;

  Number(Real real = {}) : real(real) {}
  static Number of_whole(Wide value, double error = 0);

  // For two numbers of one type.
  std::partial_ordering operator<=>(const Number& other) const {
    const std::partial_ordering rough = real.value <=> other.real.value;
    return rough == 0 ? whole <=> other.whole : rough;
  }
};

Number number_at(const Tensor& tensor, int64_t offset);

// A whole number wraps to the width of the type. Any other goes through TensorBuilder::set.
void store(TensorBuilder& builder, int64_t offset, const Number& number);

bool fits(Wide value, DType dtype);

// A product too large for any type keeps only its sign and its low 64 bits.
Wide wrapping_product(Wide a, Wide b);

// An integer result, which has no bound if its error could carry it across the type's limits.
Number wrapping(Wide value, double error, DType dtype);

// A truth value whose operands' bounds add up to `inherited`.
Number truth(bool value, bool is_certain, double inherited);

// `chosen`, with a bound that covers `other` too.
Real either(Real chosen, Real other);

// f(x) for a monotonic f that every engine computes exactly, such as floor.
Real stepwise(Real x, const std::function<double(double)>& f);

}  // namespace conformance

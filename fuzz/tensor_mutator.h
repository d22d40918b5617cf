#pragma once

#include <string>

#include "reference/core/tensor.h"
#include "suites/edges/random.h"

namespace conformance::fuzz {

using edges::Random;

// Small, next to `old`, or at the edge of some type's range.
int64_t odd_integer(Random& random, int64_t old);
double odd_number(Random& random, double old);
// libFuzzer's own mutations of bytes.
std::string odd_text(std::string old);

// The old elements, repeated or cut to fit and converted where that is possible.
Tensor recast(const Tensor& tensor, DType dtype, const Shape& shape);

// Changes the shape or some elements.
Tensor mutate_tensor(Random& random, const Tensor& tensor);

}  // namespace conformance::fuzz

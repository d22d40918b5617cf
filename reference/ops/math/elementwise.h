#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>

#include "reference/geometry/broadcast.h"
#include "reference/ops/kernel.h"
#include "reference/ops/math/number.h"

namespace conformance {

// Builds a tensor from one call of set(builder, offset) per element, on several threads.
Tensor build_elements(const Call& call, DType dtype, const Shape& shape,
                      const std::function<void(TensorBuilder&, int64_t)>& set);

// The two inputs of a binary operator, under the broadcasting rule of its version.
struct Operands {
  explicit Operands(const Call& call);
  Operands(Tensor first, Tensor second, Shape result_shape);

  Tensor a;
  Tensor b;
  Shape shape;
  Broadcast to_a;
  Broadcast to_b;
};

// `tensor` with axes of length 1 appended, so that it broadcasts to `rank` starting at `axis`.
Tensor aligned_at(const Tensor& tensor, int64_t axis, int64_t rank);

using UnaryRule = std::function<Number(const Number&)>;
using BinaryRule = std::function<Number(const Number&, const Number&)>;

// These apply a rule to each element of the first input. The output has its type by default.
Outputs map_numbers(const Call& call, const UnaryRule& rule, DType dtype = DType::Undefined);
Outputs map_reals(const Call& call, const std::function<Real(Real)>& rule);

Outputs map_pairs(const Call& call, const Operands& operands, const BinaryRule& rule,
                  DType dtype = DType::Undefined);

// Whether plain float arithmetic gives all that the caller wants.
bool wants_plain_floats(const Call& call);

// The hot loop for such a call. One float operation rounds as its double one does when stored.
template <typename Rule>
Outputs map_plain_floats(const Call& call, const Operands& operands, const Rule& rule) {
  TensorBuilder y(DType::Float32, operands.shape);
  const std::byte* a = operands.a.bytes().data();
  const std::byte* b = operands.b.bytes().data();
  std::byte* results = y.bytes().data();
  call.parallel_for(y.size(), 2, [&, a, b, results](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      float left = 0;
      float right = 0;
      std::memcpy(&left, a + operands.to_a(i) * sizeof left, sizeof left);
      std::memcpy(&right, b + operands.to_b(i) * sizeof right, sizeof right);
      const float result = rule(left, right);
      std::memcpy(results + i * sizeof result, &result, sizeof result);
    }
  });
  return {std::move(y).finish()};
}

// Whether no element has a bound, and none is undefined.
bool is_unbounded_throughout(const Tensor& x);

// The hot loop for floats with bounds. `rule` serves float and Real alike, and its result must be
// unbounded where an operand is.
template <typename Rule>
Outputs map_real_pairs(const Call& call, const Operands& operands, const Rule& rule) {
  const Tensor& a = operands.a;
  const Tensor& b = operands.b;
  // Most of a deep network comes after the last finite bound.
  const auto is_undefined = [](double error) { return std::isnan(error); };
  for (const auto& [lost, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    if (a.dtype() == DType::Float32 && lost->shape() == operands.shape &&
        is_unbounded_throughout(*lost) && std::ranges::none_of(other->errors(), is_undefined)) {
      return {map_plain_floats(call, operands, rule)[0].tensor().with_errors_of(*lost)};
    }
  }
  TensorBuilder y(a.dtype(), operands.shape);
  call.parallel_for(y.size(), 16, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      y.set(i, rule(a.real(operands.to_a(i)), b.real(operands.to_b(i))));
    }
  });
  return {std::move(y).finish()};
}

}  // namespace conformance

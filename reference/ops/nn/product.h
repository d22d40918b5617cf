#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "reference/ops/kernel.h"

namespace conformance {

// The offset of an element that lies outside its tensor.
inline constexpr int64_t kGap = -1;

// One side of a batch of matrix products, seen in place as lanes: the rows of the left side, or
// the columns of the right. Element k of a lane lies at offsets[k % taps] + k / taps * stride.
struct Factor {
  Tensor tensor;
  int64_t taps = 1;
  int64_t stride = 1;
  std::function<void(int64_t batch, int64_t lane, std::span<int64_t> offsets)> locate;
};

// Plain matrices, of which the one for a batch begins at start(batch).
Factor matrix_factor(Tensor tensor, int64_t lane_stride, int64_t stride,
                     std::function<int64_t(int64_t batch)> start);

// What a gap in the right side stands for. Only an infinite or NaN partner can tell.
enum class Gaps { None, Zeros, NoTerms };

// scale * left * right + addend, laid out as [batch, row, column].
struct Product {
  Factor left;
  Factor right;
  Shape shape;  // of the result: any that holds a whole number of matrices
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;
  Precision precision = Precision::Exact;
  Gaps gaps = Gaps::None;
  Real scale = 1;
  std::function<Real(int64_t batch, int64_t row, int64_t column)> addend;
};

// Each sum runs in double from its first term to its last, so the bits depend on nothing else.
// The bounds hold for any order of the terms and the addend, and any place for the scale.
Tensor multiply(const Call& call, const Product& product, DType dtype);

// left * right alone, wrapping in their integer type.
Tensor multiply_integers(const Call& call, const Product& product);

}  // namespace conformance

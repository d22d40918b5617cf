#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/ops/nn/product.h"

namespace conformance {

// Where the elements of some neighbouring lanes of a factor lie.
struct Lanes {
  Lanes(const Factor& factor, int64_t batch, int64_t first, int64_t count, int64_t depth);

  // May be kGap.
  int64_t offset(int64_t lane, int64_t k) const {
    const int64_t start = starts[k % taps * width + lane];
    return start == kGap ? kGap : start + k / taps * stride;
  }

  int64_t first;
  int64_t count;
  int64_t width;  // `count`, filled up to whole tiles with lanes of gaps
  int64_t depth;
  int64_t taps;
  int64_t stride;
  std::vector<int64_t> starts;  // [tap, lane]
};

// The numbers behind a factor: one of the two is null. Floats are read in place, to save a copy.
struct Elements {
  const float* floats = nullptr;
  const double* doubles = nullptr;
};

// Adds the product of two sets of lanes to `sums`, which is [rows.width, columns.width].
void accumulate_block(const Lanes& rows, Elements left, const Lanes& columns, Elements right,
                      std::span<double> sums);

}  // namespace conformance

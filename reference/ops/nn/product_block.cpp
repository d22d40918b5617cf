#include "reference/ops/nn/product_block.h"

#include <algorithm>
#include <memory>
#include <numeric>

namespace conformance {
namespace {

// A tile of sums fills twelve of AVX2's sixteen registers.
constexpr int kTileRows = 6;
constexpr int kTileColumns = 8;
// A slice of this depth of a tile's columns stays in the first-level cache.
constexpr int64_t kSlice = 256;

// Copies a slice of `Width` lanes to `panel`, as [k, lane].
template <int Width, typename Number>
void pack_panel(const Lanes& lanes, const Number* numbers, int64_t lane, int64_t begin, int64_t end,
                double* panel) {
  int64_t tap = begin % lanes.taps;
  int64_t step = begin / lanes.taps * lanes.stride;
  for (int64_t k = begin; k < end; ++k, panel += Width) {
    const int64_t* starts = &lanes.starts[tap * lanes.width + lane];
#pragma GCC unroll 8
    for (int i = 0; i < Width; ++i) panel[i] = starts[i] == kGap ? 0 : numbers[starts[i] + step];
    if (++tap == lanes.taps) {
      tap = 0;
      step += lanes.stride;
    }
  }
}

template <int Width>
void pack(const Lanes& lanes, Elements elements, int64_t lane, int64_t begin, int64_t end,
          double* panel) {
  if (elements.floats != nullptr) {
    pack_panel<Width>(lanes, elements.floats, lane, begin, end, panel);
  } else {
    pack_panel<Width>(lanes, elements.doubles, lane, begin, end, panel);
  }
}

// Vectors run across the columns, never along a sum, so every clone gives the same bits.
// Unrolling the columns too would halve the speed: GCC then shuffles them.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void accumulate_tile(const double* left, const double* right, int64_t depth, double* sums,
                     int64_t width) {
  double tile[kTileRows][kTileColumns];
#pragma GCC unroll 8
  for (int row = 0; row < kTileRows; ++row) {
    for (int i = 0; i < kTileColumns; ++i) tile[row][i] = sums[row * width + i];
  }
  for (int64_t k = 0; k < depth; ++k, left += kTileRows, right += kTileColumns) {
#pragma GCC unroll 8
    for (int row = 0; row < kTileRows; ++row) {
      for (int i = 0; i < kTileColumns; ++i) tile[row][i] += left[row] * right[i];
    }
  }
#pragma GCC unroll 8
  for (int row = 0; row < kTileRows; ++row) {
    for (int i = 0; i < kTileColumns; ++i) sums[row * width + i] = tile[row][i];
  }
}

int64_t whole_tiles(int64_t count) {
  constexpr int64_t kTile = std::lcm(kTileRows, kTileColumns);
  return (count + kTile - 1) / kTile * kTile;
}

}  // namespace

Lanes::Lanes(const Factor& factor, int64_t batch, int64_t first, int64_t count, int64_t depth)
    : first(first),
      count(count),
      width(whole_tiles(count)),
      depth(depth),
      taps(factor.taps),
      stride(factor.stride) {
  if (depth == 0) return;
  starts.assign(taps * width, kGap);
  std::vector<int64_t> offsets(taps);
  for (int64_t lane = 0; lane < count; ++lane) {
    factor.locate(batch, first + lane, offsets);
    for (int64_t tap = 0; tap < taps; ++tap) starts[tap * width + lane] = offsets[tap];
  }
}

void accumulate_block(const Lanes& rows, Elements left, const Lanes& columns, Elements right,
                      std::span<double> sums) {
  const int64_t slice = std::min(kSlice, rows.depth);
  const auto row_panels = std::make_unique_for_overwrite<double[]>(rows.width * slice);
  alignas(64) double column_panel[kSlice * kTileColumns];
  for (int64_t begin = 0; begin < rows.depth; begin += slice) {
    const int64_t end = std::min(begin + slice, rows.depth);
    for (int64_t row = 0; row < rows.count; row += kTileRows) {
      pack<kTileRows>(rows, left, row, begin, end, &row_panels[row * slice]);
    }
    for (int64_t column = 0; column < columns.count; column += kTileColumns) {
      pack<kTileColumns>(columns, right, column, begin, end, column_panel);
      for (int64_t row = 0; row < rows.count; row += kTileRows) {
        accumulate_tile(&row_panels[row * slice], column_panel, end - begin,
                        &sums[row * columns.width + column], columns.width);
      }
    }
  }
}

}  // namespace conformance

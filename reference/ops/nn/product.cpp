#include "reference/ops/nn/product.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "reference/core/memory_account.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/nn/checks.h"
#include "reference/ops/nn/product_block.h"
#include "reference/ops/nn/result_writer.h"

namespace conformance {
namespace {

constexpr Ambiguity kSkippedPadding{
    "conv_padding_times_infinity",
    "an infinite or NaN weight over padding is skipped instead of multiplied by 0", true};

// The sums of a block, and its rows, stay in the second-level cache.
constexpr int64_t kBlockRows = 144;
constexpr int64_t kBlockColumns = 216;

// The numbers of a factor, in each form that the value or the bound multiplies.
struct Operand {
  Operand(const Tensor& tensor, bool with_bounds)
      : copies(tensor.size() * sizeof(double) *
               ((tensor.dtype() != DType::Float32) + with_bounds + tensor.has_errors())),
        errors(tensor.errors()) {
    if (tensor.dtype() == DType::Float32) {
      values.floats = reinterpret_cast<const float*>(tensor.bytes().data());
    } else {
      converted = tensor.numbers();
      values.doubles = converted.data();
    }
    if (!with_bounds) return;
    magnitudes = tensor.numbers();
    for (double& magnitude : magnitudes) magnitude = std::abs(magnitude);
    reaches.assign(errors.begin(), errors.end());
    for (size_t i = 0; i < reaches.size(); ++i) reaches[i] += magnitudes[i];
  }

  Reservation copies;
  Elements values;
  std::span<const double> errors;
  std::vector<double> converted;
  std::vector<double> magnitudes;
  std::vector<double> reaches;  // magnitude plus error; empty without errors
};

Elements elements_of(std::span<const double> numbers) { return {.doubles = numbers.data()}; }

struct LaneSummary {
  double error = 0;  // tells whether any element is unbounded or undefined
  int64_t nonzeros = 0;
  bool is_finite = true;
  bool is_whole = true;
};

std::vector<LaneSummary> summarize(const Lanes& lanes, const Operand& operand) {
  std::vector<LaneSummary> summaries(lanes.count);
  for (int64_t k = 0; k < lanes.depth; ++k) {
    const int64_t* starts = &lanes.starts[k % lanes.taps * lanes.width];
    const int64_t step = k / lanes.taps * lanes.stride;
    for (int64_t lane = 0; lane < lanes.count; ++lane) {
      if (starts[lane] == kGap) continue;
      const double magnitude = operand.magnitudes[starts[lane] + step];
      const double error = operand.errors.empty() ? 0 : operand.errors[starts[lane] + step];
      LaneSummary& summary = summaries[lane];
      summary.error += error;
      summary.nonzeros += magnitude + error != 0 ? 1 : 0;
      summary.is_finite = summary.is_finite && std::isfinite(magnitude);
      summary.is_whole = summary.is_whole && magnitude == std::trunc(magnitude);
    }
  }
  return summaries;
}

// A rectangle of one matrix of the result.
struct Block {
  int64_t batch;
  Lanes rows;
  Lanes columns;

  std::vector<double> zeros() const { return std::vector<double>(rows.width * columns.width); }
  int64_t cell(int64_t row, int64_t column) const { return row * columns.width + column; }
};

// One sum without its gaps, by the rules of Real: slow, but right for infinities and NaN.
Real sum_term_by_term(const Product& product, const Block& block, int64_t row, int64_t column) {
  Sum sum(product.precision);
  for (int64_t k = 0; k < product.depth; ++k) {
    const int64_t right = block.columns.offset(column, k);
    if (right == kGap) continue;
    const Real a =
        in_precision(product.left.tensor.real(block.rows.offset(row, k)), product.precision);
    const Real b = in_precision(product.right.tensor.real(right), product.precision);
    Real term = a * b;
    if (std::isnan(term.value)) return term;
    // A fused multiply-add does not round the product, so it does not overflow by itself.
    if (std::isinf(term.value) && std::isfinite(a.value) && std::isfinite(b.value))
      term.error += kUnbounded;
    sum.add(term);
  }
  return sum.total();
}

class BlockBounds {
 public:
  BlockBounds(const Product& product, const Block& block, const Operand& left, const Operand& right)
      : product_(product),
        block_(block),
        rows_(summarize(block.rows, left)),
        columns_(summarize(block.columns, right)),
        magnitudes_(block.zeros()),
        errors_(block.zeros()) {
    // Most of a deep network comes after the last finite bound.
    const auto is_lost = [](const LaneSummary& lane) { return !std::isfinite(lane.error); };
    if (std::ranges::all_of(rows_, is_lost) || std::ranges::all_of(columns_, is_lost)) return;
    const auto add = [&](std::span<const double> a, std::span<const double> b,
                         std::span<double> sums) {
      if (a.empty() || b.empty()) return;
      accumulate_block(block.rows, elements_of(a), block.columns, elements_of(b), sums);
    };
    add(left.magnitudes, right.magnitudes, magnitudes_);
    add(left.magnitudes, right.errors, errors_);
    add(left.errors, right.errors.empty() ? right.magnitudes : right.reaches, errors_);
  }

  // The bound of `value`, which is scale * sum + addend.
  double error(int64_t row, int64_t column, double value, Real addend) const {
    const LaneSummary& a = rows_[row];
    const LaneSummary& b = columns_[column];
    const Real scale = product_.scale;
    const Precision precision = product_.precision;
    const double inherited = a.error + b.error + addend.error;
    if (!std::isfinite(inherited)) return inherited;
    if (!a.is_finite || !b.is_finite || !std::isfinite(addend.value + scale.value)) {
      return (sum_term_by_term(product_, block_, row, column) * scale + addend).error;
    }

    const double magnitude = magnitudes_[block_.cell(row, column)];
    const double carried = errors_[block_.cell(row, column)];
    const double size = std::abs(scale.value) * magnitude + std::abs(addend.value);
    const double error =
        std::abs(scale.value) * carried + scale.error * (magnitude + carried) + addend.error;
    const double largest = largest_finite(precision);
    if (!(std::max(size + error, magnitude + carried) <= largest)) {
      // Some order overflows. Only if all terms pull one way does every order agree.
      // A term that pulls the other way may be lost in our sum, and yet overflow.
      const bool hides_overflow = std::isfinite(size) && size * 0x1p-50 > largest;
      const bool always = std::abs(value) == size && size - error > 2 * largest && !hides_overflow;
      return always ? 0 : kUnbounded;
    }
    if (magnitude + carried == 0) return addend.error;
    const bool is_whole = a.is_whole && b.is_whole && scale.value == std::trunc(scale.value) &&
                          addend.value == std::trunc(addend.value);
    if (is_whole && error == 0 && size * unit_roundoff(precision) < 1) return 0;

    const int64_t roundings = std::min(a.nonzeros, b.nonzeros) + (scale.value != 1 ? 1 : 0) +
                              (addend.value != 0 || addend.error != 0 ? 1 : 0);
    const double underflow = 2 * static_cast<double>(roundings) * rounding_error(0, precision) *
                             std::max(std::abs(scale.value), 1.0);
    return error + gamma(roundings, precision) * (size + error) + underflow;
  }

 private:
  const Product& product_;
  const Block& block_;
  std::vector<LaneSummary> rows_;
  std::vector<LaneSummary> columns_;
  std::vector<double> magnitudes_;  // of the terms
  std::vector<double> errors_;      // that the terms inherit
};

// A gap is packed as 0, which turns an infinite or NaN partner into NaN.
void mend_gaps(const Call& call, const Product& product, const Block& block,
               std::span<double> sums) {
  for (int64_t row = 0; row < block.rows.count; ++row) {
    for (int64_t column = 0; column < block.columns.count; ++column) {
      double& sum = sums[block.cell(row, column)];
      if (!std::isnan(sum)) continue;
      const double without_gaps = sum_term_by_term(product, block, row, column).value;
      if (std::isnan(without_gaps)) continue;
      if (product.gaps == Gaps::NoTerms || call.takes_other_reading(kSkippedPadding)) {
        sum = without_gaps;
      }
    }
  }
}

int64_t result_offset(const Product& product, const Block& block, int64_t row, int64_t column) {
  return (block.batch * product.rows + block.rows.first + row) * product.columns +
         block.columns.first + column;
}

void store(const Product& product, const Block& block, std::span<const double> sums,
           const std::optional<BlockBounds>& bounds, const ResultWriter& result) {
  for (int64_t row = 0; row < block.rows.count; ++row) {
    for (int64_t column = 0; column < block.columns.count; ++column) {
      Real addend;
      double value = product.scale.value * sums[block.cell(row, column)];
      if (product.addend) {
        addend = product.addend(block.batch, block.rows.first + row, block.columns.first + column);
        value += addend.value;
      }
      const double error = bounds ? bounds->error(row, column, value, addend) : 0;
      result.set(result_offset(product, block, row, column), {value, error, product.precision});
    }
  }
}

void for_each_block(const Call& call, const Product& product, int64_t result_size,
                    const std::function<void(const Block&)>& visit) {
  if (result_size == 0) return;
  const int64_t batches = result_size / (product.rows * product.columns);
  const int64_t down = (product.rows + kBlockRows - 1) / kBlockRows;
  const int64_t across = (product.columns + kBlockColumns - 1) / kBlockColumns;
  const int64_t cost = std::min(product.rows, kBlockRows) *
                       std::min(product.columns, kBlockColumns) * (product.depth + 16);
  call.parallel_for(batches * down * across, cost, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t batch = i / (down * across);
      const int64_t row = i / across % down * kBlockRows;
      const int64_t column = i % across * kBlockColumns;
      const int64_t rows = std::min(kBlockRows, product.rows - row);
      const int64_t columns = std::min(kBlockColumns, product.columns - column);
      visit({batch, Lanes(product.left, batch, row, rows, product.depth),
             Lanes(product.right, batch, column, columns, product.depth)});
    }
  });
}

}  // namespace

Factor matrix_factor(Tensor tensor, int64_t lane_stride, int64_t stride,
                     std::function<int64_t(int64_t)> start) {
  return {.tensor = std::move(tensor),
          .stride = stride,
          .locate = [lane_stride, start = std::move(start)](int64_t batch, int64_t lane,
                                                            std::span<int64_t> offsets) {
            offsets[0] = start(batch) + lane * lane_stride;
          }};
}

Tensor multiply(const Call& call, const Product& product, DType dtype) {
  TensorBuilder result(dtype, product.shape);
  const Operand left(product.left.tensor, call.wants_bounds());
  const Operand right(product.right.tensor, call.wants_bounds());
  for_each_block(call, product, result.size(), [&](const Block& block) {
    std::vector<double> sums = block.zeros();
    accumulate_block(block.rows, left.values, block.columns, right.values, sums);
    const auto is_nan = [](double sum) { return std::isnan(sum); };
    if (product.gaps != Gaps::None && std::any_of(sums.begin(), sums.end(), is_nan) &&
        !all_finite(product.left.tensor)) {
      mend_gaps(call, product, block, sums);
    }
    std::optional<BlockBounds> bounds;
    if (call.wants_bounds()) bounds.emplace(product, block, left, right);
    store(product, block, sums, bounds, {call, result});
  });
  return std::move(result).finish();
}

Tensor multiply_integers(const Call& call, const Product& product) {
  TensorBuilder result(product.left.tensor.dtype(), product.shape);
  const std::vector<int64_t> left = product.left.tensor.integers();
  const std::vector<int64_t> right = product.right.tensor.integers();
  for_each_block(call, product, result.size(), [&](const Block& block) {
    for (int64_t row = 0; row < block.rows.count; ++row) {
      for (int64_t column = 0; column < block.columns.count; ++column) {
        uint64_t sum = 0;
        for (int64_t k = 0; k < product.depth; ++k) {
          sum += static_cast<uint64_t>(left[block.rows.offset(row, k)]) *
                 static_cast<uint64_t>(right[block.columns.offset(column, k)]);
        }
        result.set_bits(result_offset(product, block, row, column), sum);
      }
    }
  });
  return std::move(result).finish();
}

}  // namespace conformance

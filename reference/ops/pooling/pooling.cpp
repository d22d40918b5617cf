#include "reference/ops/pooling/pooling.h"

#include <algorithm>
#include <cmath>

#include "reference/core/memory_account.h"
#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"
#include "reference/ops/pooling/pooling_geometry.h"

namespace conformance {
namespace {

constexpr Ambiguity kEmptyAverage{"average_of_only_padding",
                                  "the average of a window of only padding is 0, not NaN", true};
constexpr Ambiguity kMaxPoolNan{"maxpool_nan", "MaxPool skips NaN", true};
constexpr Ambiguity kColumnMajor{"maxpool_column_major",
                                 "storage_order=1 reverses the batch and channel axes too", false};

// Calls visit(window, offset of the input plane, output offset) for every output element.
template <typename Visit>
void for_each_window(const Call& call, const SlidingWindow& geometry, const Visit& visit) {
  const int64_t planes = geometry.plane_count();
  if (planes == 0) return;
  const int64_t inputs = geometry.input_plane_size();
  const int64_t outputs = geometry.output_plane_size();
  int64_t taps = 1;
  for (const WindowAxis& axis : geometry.axes) taps *= std::min(axis.kernel, axis.input);

  // A block of windows at a time, plane by plane, reads memory in order.
  constexpr int64_t kBlock = 64;
  const int64_t blocks = (outputs + kBlock - 1) / kBlock;
  call.parallel_for(blocks, 8 * kBlock * planes * taps, [&](int64_t begin, int64_t end) {
    std::vector<Window> windows;
    for (int64_t first = begin * kBlock; first < std::min(end * kBlock, outputs); first += kBlock) {
      windows.resize(std::min(kBlock, outputs - first));
      for (int64_t i = 0; i < std::ssize(windows); ++i) geometry.find_window(first + i, windows[i]);
      for (int64_t plane = 0; plane < planes; ++plane) {
        int64_t output = plane * outputs + first;
        for (const Window& window : windows) visit(window, plane * inputs, output++);
      }
    }
  });
}

// The sum of term(offset) over a window.
template <typename Term>
Real sum_over(const Call& call, const Window& window, int64_t plane, const Term& term) {
  if (!call.wants_bounds()) {
    double sum = window.inputs.empty() ? 0.0 : -0.0;  // as Sum, which keeps the sign of zeros
    for (const int64_t input : window.inputs) sum += term(plane + input).value;
    return sum;
  }
  Sum sum(call.precision());
  for (const int64_t input : window.inputs) sum.add(term(plane + input));
  return sum.total();
}

// Carrying a bound through a power costs six more.
Real power_of(const Call& call, Real base, double exponent) {
  return call.wants_bounds() ? pow(base, exponent) : std::pow(base.value, exponent);
}

// The offset of the first largest element of a window.
int64_t winner_of(const Call& call, const Tensor& x, const Window& window, int64_t plane) {
  int64_t largest = -1;
  int64_t first_nan = -1;
  double largest_value = 0;
  for (const int64_t input : window.inputs) {
    const double value = x.number(plane + input);
    if (std::isnan(value)) {
      if (first_nan < 0) first_nan = plane + input;
    } else if (largest < 0 || value > largest_value) {
      largest = plane + input;
      largest_value = value;
    }
  }
  if (first_nan < 0) return largest;
  return call.takes_other_reading(kMaxPoolNan) ? largest : first_nan;
}

int64_t column_major_offset(const Call& call, int64_t offset, const Shape& shape) {
  Index index = index_of(offset, shape);
  Shape order = shape;
  const bool reverses_all = shape[0] * shape[1] > 1 && call.takes_other_reading(kColumnMajor);
  const int kept_axes = reverses_all ? 0 : 2;
  std::reverse(index.begin() + kept_axes, index.end());
  std::reverse(order.begin() + kept_axes, order.end());
  return offset_of(index, order);
}

}  // namespace

Outputs average_pool_dividing_by(const Call& call, int64_t (*divisor)(const Window&, bool)) {
  const Tensor& x = call.tensor(0);
  const bool count_include_pad = call.flag_or("count_include_pad", false);
  const SlidingWindow geometry = pooling_geometry(call);

  TensorBuilder y(x.dtype(), geometry.output_shape());
  for_each_window(call, geometry, [&](const Window& window, int64_t plane, int64_t output) {
    const int64_t count = divisor(window, count_include_pad);
    if (window.is_late) return y.set_undefined(output);
    if (count == 0) {
      return y.set(output, call.takes_other_reading(kEmptyAverage) ? 0 : std::nan(""));
    }
    const Real sum = sum_over(call, window, plane, [&](int64_t i) { return x.real(i); });
    y.set(output, sum / static_cast<double>(count));
  });
  return {std::move(y).finish()};
}

Outputs average_pool(const Call& call) {
  return average_pool_dividing_by(call, [](const Window& window, bool count_include_pad) {
    return window.divisor(count_include_pad);
  });
}

Outputs lp_pool(const Call& call) {
  const Tensor& x = call.tensor(0);
  const double p = call.version() == 1 ? call.number("p") : static_cast<double>(call.integer("p"));
  require(p > 0, "p must be positive, not {}", number_text(p));
  const SlidingWindow geometry = pooling_geometry(call);

  const Reservation of_powers(x.size() * sizeof(Real));
  std::vector<Real> powers(x.size());
  for (int64_t i = 0; i < x.size(); ++i) powers[i] = power_of(call, abs(x.real(i)), p);

  TensorBuilder y(x.dtype(), geometry.output_shape());
  for_each_window(call, geometry, [&](const Window& window, int64_t plane, int64_t output) {
    if (window.is_late) return y.set_undefined(output);
    const Real sum = sum_over(call, window, plane, [&](int64_t i) { return powers[i]; });
    y.set(output, power_of(call, sum, 1 / p));
  });
  return {std::move(y).finish()};
}

Outputs max_pool(const Call& call) {
  const Tensor& x = call.tracked(0);
  const bool is_column_major = call.flag_or("storage_order", false);
  const bool wants_indices = call.wants_output(1);
  const SlidingWindow geometry = pooling_geometry(call);

  TensorBuilder y(x.dtype(), geometry.output_shape());
  TensorBuilder indices(DType::Int64, wants_indices ? y.shape() : Shape{0});
  for_each_window(call, geometry, [&](const Window& window, int64_t plane, int64_t output) {
    const int64_t winner = winner_of(call, x, window, plane);
    if (winner < 0) {  // the spec gives the maximum of nothing no value
      y.set_undefined(output);
      if (wants_indices) indices.set_undefined(output);
      return;
    }
    y.copy(output, x, winner);
    bool winner_is_certain = true;
    if (x.has_errors()) {
      Real largest = x.real(winner);
      for (const int64_t input : window.inputs) {
        const Real rival = x.real(plane + input);
        if (plane + input == winner || (std::isnan(rival.value) && rival.error == 0)) continue;
        winner_is_certain = winner_is_certain && order_is_certain(x.real(winner), rival);
        largest = max(largest, rival);
      }
      y.set_error(output, largest.error);
    }
    if (!wants_indices) return;
    indices.set_integer(output,
                        is_column_major ? column_major_offset(call, winner, x.shape()) : winner,
                        winner_is_certain ? 0 : kUnbounded);
  });
  return {std::move(y).finish(), std::move(indices).finish()};
}

}  // namespace conformance

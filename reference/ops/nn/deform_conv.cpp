#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/nn/checks.h"
#include "reference/ops/nn/conv.h"

namespace conformance {
namespace {

constexpr Ambiguity kHardBorder{
    "deformconv_hard_border",
    "a location less than one cell outside the padded input gives 0 without interpolation", false};

// A sample reads 2^rank cells.
constexpr size_t kLargestRank = 8;

// How to interpolate one location from any plane of X.
class Sampler {
 public:
  Sampler(const Call& call, const std::vector<WindowAxis>& axes, const std::vector<Real>& location)
      : precision_(call.precision()), roundings_(2 * std::ssize(axes)) {
    for (const Real coordinate : location) {
      drift_ += std::isnan(coordinate.value) ? kUndefined : coordinate.error;
    }
    for (size_t i = 0; i < axes.size(); ++i) spread_along(axes[i], location[i]);
    if (!cells_.empty() && is_outside(axes, location) && call.takes_other_reading(kHardBorder)) {
      cells_.clear();
    }
  }

  Real sample(const Tensor& x, int64_t plane) const {
    double value = 0;
    double peak = 0;
    double carried = 0;
    for (const Cell& cell : cells_) {
      const Real element = x.real(plane + cell.offset);
      if (cell.weight != 0) value += cell.weight * element.value;
      peak = std::isfinite(element.value) ? std::max(peak, std::abs(element.value)) : kUnbounded;
      carried = std::isnan(element.error) ? kUndefined : std::max(carried, element.error);
    }
    if (!std::isfinite(carried + drift_)) return {value, carried + drift_, precision_};
    // Engines differ on whether a weight of 0 hides an infinity or NaN.
    if (std::isinf(peak)) return {value, has_idle_cell_ ? kUnbounded : 0, precision_};
    if (is_on_grid_ || peak + carried == 0) return {value, carried, precision_};
    // Along one axis, the interpolant's slope is at most twice the peak.
    const int64_t roundings = roundings_ + std::ssize(cells_);
    const double relative = 2 * drift_ + gamma(roundings, precision_);
    const double underflow = static_cast<double>(roundings) * rounding_error(0, precision_);
    return {value, carried + relative * (peak + carried) + underflow, precision_};
  }

 private:
  struct Cell {
    int64_t offset;
    double weight;
  };

  static bool is_outside(const std::vector<WindowAxis>& axes, const std::vector<Real>& location) {
    for (size_t i = 0; i < axes.size(); ++i) {
      const auto last = static_cast<double>(axes[i].input + axes[i].pad_end - 1);
      if (location[i].value < static_cast<double>(-axes[i].pad_begin)) return true;
      if (location[i].value > last) return true;
    }
    return false;
  }

  // Takes in every cell that a correct engine may read, whatever its weight here.
  void spread_along(const WindowAxis& axis, Real coordinate) {
    const double at = coordinate.value;
    const double slack = coordinate.error < 1 ? coordinate.error : 0;
    const auto length = static_cast<double>(axis.input);
    if (coordinate.error >= 1 && at + coordinate.error > -1 && at - coordinate.error < length) {
      drift_ += kUnbounded;
    }
    is_on_grid_ = is_on_grid_ && coordinate.error == 0 && at == std::floor(at);
    std::vector<Cell> cells;
    if (at > -2 && at < length + 1) {
      const auto first = static_cast<int64_t>(std::max(std::floor(at - slack), 0.0));
      const auto last = static_cast<int64_t>(std::min(std::floor(at + slack) + 1, length - 1));
      for (int64_t position = first; position <= last; ++position) {
        const double weight = std::max(1 - std::abs(at - static_cast<double>(position)), 0.0);
        has_idle_cell_ = has_idle_cell_ || weight <= slack;
        for (const Cell& outer : cells_) {
          cells.push_back({outer.offset * axis.input + position, outer.weight * weight});
        }
      }
    }
    cells_ = std::move(cells);
  }

  Precision precision_;
  int64_t roundings_;
  std::vector<Cell> cells_ = {{0, 1}};
  double drift_ = 0;  // the errors of the coordinates, added up
  bool is_on_grid_ = true;
  bool has_idle_cell_ = false;
};

// What every tap reads for every output position, as [N, C, taps, positions].
Tensor sampled_windows(const Call& call, const ConvGeometry& geometry, const Shape& kernel) {
  const Tensor& x = call.tensor(0);
  const Tensor& offsets = call.tensor(2);
  const std::vector<WindowAxis>& axes = geometry.window.axes;
  const int64_t rank = std::ssize(axes);
  const int64_t taps = element_count(kernel);
  const int64_t positions = geometry.window.output_plane_size();
  const int64_t groups = call.integer("offset_group");
  require(groups > 0 && x.dim(1) % groups == 0, "offset_group must divide the {} of X, but is {}",
          counted(x.dim(1), "channel"), groups);
  Shape shape = geometry.output_shape();
  shape[1] = element_count(Shape{groups, taps, rank});
  require_shape("offset", offsets, shape);
  shape[1] = groups * taps;
  if (call.has_input(4)) require_shape("mask", call.tensor(4), shape);

  TensorBuilder samples(DType::Float64, {x.dim(0), x.dim(1), taps, positions});
  const Shape plane_shape(shape.begin() + 2, shape.end());
  const int64_t channels = x.dim(1) / groups;
  const int64_t plane_size = geometry.window.input_plane_size();
  const int64_t count = samples.size() == 0 ? 0 : element_count(shape);
  call.parallel_for(count, 256 * (channels + 1), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t position = i % positions;
      const int64_t tap = i / positions % taps;
      const Index output = index_of(position, plane_shape);
      const Index tap_index = index_of(tap, kernel);
      std::vector<Real> location;
      location.reserve(rank);
      for (int64_t a = 0; a < rank; ++a) {
        location.push_back(static_cast<double>(axes[a].position(output[a], tap_index[a])) +
                           offsets.real((i / positions * rank + a) * positions + position));
      }
      const Sampler sampler(call, axes, location);
      const int64_t first_plane = i / positions / taps * channels;
      for (int64_t plane = first_plane; plane < first_plane + channels; ++plane) {
        Real sample = sampler.sample(x, plane * plane_size);
        if (call.has_input(4)) sample = sample * call.tensor(4).real(i);
        samples.set((plane * taps + tap) * positions + position, sample);
      }
    }
  });
  return std::move(samples).finish();
}

}  // namespace

Outputs deform_conv(const Call& call) {
  const Tensor& x = call.tensor(0);
  const Tensor& w = call.tensor(1);
  const ConvGeometry geometry = conv_geometry(call, x.shape(), w.shape());
  require<LimitExceeded>(geometry.window.axes.size() <= kLargestRank,
                         "X has more than {} spatial axes", kLargestRank);
  const Tensor samples = sampled_windows(call, geometry, {w.shape().begin() + 2, w.shape().end()});

  Product product = conv_product(geometry, x, w);
  product.right = matrix_factor(samples, 1, product.columns, [&](int64_t batch) {
    return batch * product.depth * product.columns;
  });
  add_conv_bias(call, 3, product);
  return {multiply(call, product, x.dtype())};
}

}  // namespace conformance

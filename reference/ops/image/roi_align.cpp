#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/image/interpolation.h"
#include "reference/ops/image/kernels.h"

namespace conformance {
namespace {

constexpr Ambiguity kMaxOfSamples{
    "roialign_max", "mode=max takes the largest interpolated sample, not weighted corner", true};

// A sampling point along one axis. One that is more than a pixel outside the image counts as 0.
struct Point {
  std::vector<Tap> taps;
  bool is_inside;
  bool is_certain;
};

using Bin = std::vector<Point>;

struct BinnedAxis {
  std::vector<Bin> bins;
  double error = 0;  // unbounded or undefined if the points cannot be placed
};

void add_point(BinnedAxis& axis, int64_t bin, Real x, int64_t length) {
  const auto end = static_cast<double>(length);
  Point point{.is_inside = x.value >= -1 && x.value <= end,
              .is_certain = order_is_certain(x, -1) && order_is_certain(x, end)};
  x = clamped_to_axis(x, length);
  if (x.error > kWidestCoordinateError) axis.error += std::exchange(x.error, 0) + kUnbounded;
  point.taps = taps_around(x, {.precision = x.precision});
  for (Tap& tap : point.taps) tap.position = std::clamp<int64_t>(tap.position, 0, length - 1);
  axis.bins[bin].push_back(std::move(point));
}

bool shifts_half_pixel(const Call& call) {
  const std::string mode = call.text_or("coordinate_transformation_mode", "output_half_pixel");
  require(mode == "half_pixel" || mode == "output_half_pixel",
          "coordinate_transformation_mode must be half_pixel or output_half_pixel, not '{}'", mode);
  return mode == "half_pixel";
}

// The text leaves the least size of a region and the handling of borders to the Mask R-CNN paper,
// whose code every engine follows.
BinnedAxis binned_axis(const Call& call, Real first, Real last, int64_t bins, int64_t length) {
  const bool is_shifted = shifts_half_pixel(call);
  const Real scale = call.number("spatial_scale");
  const Real start = first * scale - (is_shifted ? 0.5 : 0);
  Real size = last * scale - (is_shifted ? 0.5 : 0) - start;
  BinnedAxis axis{.bins = std::vector<Bin>(bins)};
  if (!std::isfinite(size.value)) return {std::move(axis.bins), kUndefined};
  if (!std::isfinite(size.error)) axis.error = size.error;
  if (!is_shifted) size = max(size, 1.0);
  const Real bin_size = size / static_cast<double>(bins);

  auto points = static_cast<double>(call.integer("sampling_ratio"));
  if (points == 0) {
    points = std::ceil(round_to(call.tracked(0).dtype(), bin_size.value));
    const double fewest = std::ceil(bin_size.value - bin_size.error);
    if (size.error > 0 && fewest != std::ceil(bin_size.value + bin_size.error)) {
      axis.error += kUnbounded;
    }
  }
  require<LimitExceeded>(points * static_cast<double>(bins) <= 0x1p15,
                         "a region has more than 2^15 sampling points along one axis");
  for (int64_t bin = 0; bin < bins; ++bin) {
    for (int64_t i = 0; static_cast<double>(i) < points; ++i) {
      const Real within = bin_size * (static_cast<double>(i) + 0.5) / points;
      add_point(axis, bin, start + bin_size * static_cast<double>(bin) + within, length);
    }
  }
  return axis;
}

// One channel of one image.
struct Plane {
  const Tensor& x;
  int64_t first;
  int64_t width;
  Precision precision;

  Real at(const Tap& row, const Tap& column) const {
    return x.real(first + row.position * width + column.position);
  }

  Real interpolated(const Point& y, const Point& along) const {
    std::vector<Sample> rows;
    std::vector<Sample> cells;
    for (const Tap& row : y.taps) {
      cells.clear();
      for (const Tap& column : along.taps) cells.emplace_back(at(row, column));
      rows.push_back(blend(along.taps, cells));
    }
    return finished(blend(y.taps, rows), 4, 2, precision);
  }

  // What ONNX's own test of mode=max expects of a sample.
  Real largest_corner(const Point& y, const Point& along) const {
    const auto weight = [&](const Tap& tap) {
      return Real(tap.weight, tap.drift + tap.noise, precision);
    };
    Real largest = -kUnbounded;
    for (const Tap& row : y.taps) {
      for (const Tap& column : along.taps) {
        largest = max(largest, weight(row) * weight(column) * at(row, column));
      }
    }
    return largest;
  }
};

Real within_image(Real sample, const Point& y, const Point& x) {
  const bool is_inside = y.is_inside && x.is_inside;
  if (is_inside && y.is_certain && x.is_certain) return sample;
  if ((!y.is_inside && y.is_certain) || (!x.is_inside && x.is_certain)) {
    return {0, 0, sample.precision};
  }
  return {is_inside ? sample.value : 0, sample.error + std::abs(sample.value), sample.precision};
}

Real pooled(const Call& call, const Plane& plane, const Bin& rows, const Bin& columns,
            bool is_max) {
  if (rows.empty() || columns.empty()) return 0;
  Sum sum(plane.precision);
  Real largest_sample = -kUnbounded;
  Real largest_corner = -kUnbounded;
  for (const Point& y : rows) {
    call.check_cancelled();
    for (const Point& x : columns) {
      const Real sample = within_image(plane.interpolated(y, x), y, x);
      sum.add(sample);
      if (!is_max) continue;
      largest_sample = max(largest_sample, sample);
      largest_corner = max(largest_corner, within_image(plane.largest_corner(y, x), y, x));
    }
  }
  if (!is_max) return sum.total() / static_cast<double>(rows.size() * columns.size());
  const bool is_open = largest_sample.value != largest_corner.value;
  return is_open && call.takes_other_reading(kMaxOfSamples) ? largest_sample : largest_corner;
}

}  // namespace

Outputs roi_align(const Call& call) {
  const Tensor& x = call.tensor(0);
  const Tensor& rois = call.tensor(1);
  const Tensor& images = call.parameter(2);
  require(x.rank() == 4, "X must have shape [N, C, H, W], not {}", x.shape());
  require(rois.rank() == 2 && rois.dim(1) == 4, "rois must have shape [R, 4], not {}",
          rois.shape());
  require(images.shape() == Shape{rois.dim(0)}, "batch_indices must have shape [{}], not {}",
          rois.dim(0), images.shape());
  const std::string& mode = call.text("mode");
  require(mode == "avg" || mode == "max", "mode must be avg or max, not '{}'", mode);
  const int64_t height = call.integer("output_height");
  const int64_t width = call.integer("output_width");
  require(height > 0 && width > 0, "output_height and output_width must be positive");
  require<LimitExceeded>(std::max(height, width) <= 1 << 20, "the output is longer than 2^20");
  require(call.integer("sampling_ratio") >= 0, "sampling_ratio must not be negative");

  TensorBuilder y(x.dtype(), {rois.dim(0), x.dim(1), height, width});
  for (int64_t roi = 0, to = 0; to < y.size(); ++roi) {
    const int64_t image = images.integer(roi);
    require(0 <= image && image < x.dim(0), "batch index {} lies outside X of shape {}", image,
            x.shape());
    require(x.size() > 0, "there is nothing to sample in X of shape {}", x.shape());
    const auto corner = [&](int64_t i) { return rois.real(4 * roi + i); };
    const BinnedAxis rows = binned_axis(call, corner(1), corner(3), height, x.dim(2));
    const BinnedAxis columns = binned_axis(call, corner(0), corner(2), width, x.dim(3));
    for (int64_t channel = 0; channel < x.dim(1); ++channel) {
      const Plane plane{x, (image * x.dim(1) + channel) * x.dim(2) * x.dim(3), x.dim(3),
                        call.precision()};
      for (int64_t bin = 0; bin < height * width; ++bin) {
        Real value =
            pooled(call, plane, rows.bins[bin / width], columns.bins[bin % width], mode == "max");
        value.error += rows.error + columns.error;
        y.set(to++, value);
      }
    }
  }
  return {std::move(y).finish()};
}

}  // namespace conformance

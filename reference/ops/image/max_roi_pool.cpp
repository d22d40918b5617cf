#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/image/kernels.h"

namespace conformance {
namespace {

constexpr Ambiguity kRoiPoolNan{"maxroipool_nan", "MaxRoiPool skips NaN", true};

struct Interval {
  int64_t begin;
  int64_t end;

  bool operator==(const Interval&) const = default;
};

// The text does not define the bins. These are Fast R-CNN's, which every engine uses: a region
// has whole corners, both included, and a bin covers every pixel that it touches.
struct RegionAxis {
  double start;
  double size;
  double bins;
  double length;

  RegionAxis(double first, double last, int64_t bin_count, int64_t input)
      : start(std::round(first)),
        size(std::max(std::round(last) - start + 1, 1.0)),
        bins(static_cast<double>(bin_count)),
        length(static_cast<double>(input)) {}

  // In float32, an edge that falls exactly between two pixels may land to either side.
  Interval bin(int64_t index, bool in_float32) const {
    const auto edge = [&](int64_t i) -> double {
      if (in_float32) return static_cast<float>(i) * static_cast<float>(size / bins);
      return static_cast<double>(i) * size / bins;
    };
    return {static_cast<int64_t>(std::clamp(start + std::floor(edge(index)), 0.0, length)),
            static_cast<int64_t>(std::clamp(start + std::ceil(edge(index + 1)), 0.0, length))};
  }
};

Real largest_in(const Call& call, int64_t plane, Interval rows, Interval columns) {
  const Tensor& x = call.tensor(0);
  if (rows.end <= rows.begin || columns.end <= columns.begin) return 0;
  Real largest = -kUnbounded;
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    for (int64_t column = columns.begin; column < columns.end; ++column) {
      const Real value = x.real((plane * x.dim(2) + row) * x.dim(3) + column);
      if (std::isnan(value.value) && value.error == 0 && call.takes_other_reading(kRoiPoolNan)) {
        continue;
      }
      largest = max(largest, value);
    }
  }
  return largest;
}

Real region_maximum(const Call& call, int64_t plane, const RegionAxis& rows, int64_t row,
                    const RegionAxis& columns, int64_t column) {
  Real largest = largest_in(call, plane, rows.bin(row, false), columns.bin(column, false));
  if (rows.bin(row, true) == rows.bin(row, false) &&
      columns.bin(column, true) == columns.bin(column, false)) {
    return largest;
  }
  const Real other = largest_in(call, plane, rows.bin(row, true), columns.bin(column, true));
  const double distance = other.value == largest.value ? 0 : std::abs(other.value - largest.value);
  largest.error += other.error + (std::isnan(distance) ? kUnbounded : distance);
  return largest;
}

}  // namespace

Outputs max_roi_pool(const Call& call) {
  const Tensor& x = call.tensor(0);
  const Tensor& rois = call.parameter(1);
  const Shape& bins = call.integers("pooled_shape");
  require(x.rank() == 4, "X must have shape [N, C, H, W], not {}", x.shape());
  require(rois.rank() == 2 && rois.dim(1) == 5, "rois must have shape [R, 5], not {}",
          rois.shape());
  require(bins.size() == 2 && bins[0] > 0 && bins[1] > 0,
          "pooled_shape must be a positive height and width, not {}", bins);
  require<LimitExceeded>(std::max(x.dim(2), x.dim(3)) < int64_t{1} << 53, "X is too long");
  const DType product_type = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;

  TensorBuilder y(x.dtype(), {rois.dim(0), x.dim(1), bins[0], bins[1]});
  for (int64_t roi = 0, to = 0; to < y.size(); ++roi) {
    const double image = rois.number(5 * roi);
    require(0 <= image && image < static_cast<double>(x.dim(0)),
            "batch index {} lies outside X of shape {}", number_text(image), x.shape());
    const auto corner = [&](int64_t i) {
      const double at =
          round_to(product_type, rois.number(5 * roi + i) * call.number("spatial_scale"));
      require(std::abs(at) < 0x1p63, "a corner of a region must be a pixel's position, not {}",
              number_text(at));
      return at;
    };
    const RegionAxis rows(corner(2), corner(4), bins[0], x.dim(2));
    const RegionAxis columns(corner(1), corner(3), bins[1], x.dim(3));
    for (int64_t channel = 0; channel < x.dim(1); ++channel) {
      call.check_cancelled();
      const int64_t plane = static_cast<int64_t>(image) * x.dim(1) + channel;
      for (int64_t bin = 0; bin < bins[0] * bins[1]; ++bin) {
        y.set(to++, region_maximum(call, plane, rows, bin / bins[1], columns, bin % bins[1]));
      }
    }
  }
  return {std::move(y).finish()};
}

}  // namespace conformance

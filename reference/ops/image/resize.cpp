#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/core/element_cap.h"
#include "reference/core/limits.h"
#include "reference/geometry/axes.h"
#include "reference/ops/image/interpolation.h"
#include "reference/ops/image/kernels.h"
#include "reference/ops/image/resize_geometry.h"
#include "reference/ops/tensor/elements.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

constexpr Ambiguity kEarlyNearest{
    "resize10_nearest", "Resize-10 takes the pixel before the point when it shrinks an axis", true};
constexpr Ambiguity kTruncatedIntegers{
    "resize_integer_rounding", "interpolated integers are truncated, not rounded to nearest", true};

using Rounding = double (*)(double);

double round_down(double x) { return std::floor(x); }
double round_up(double x) { return std::ceil(x); }
double round_half_down(double x) { return std::ceil(x - 0.5); }
double round_half_up(double x) { return std::floor(x + 0.5); }

Rounding nearest_rounding(const Call& call, const ResizedAxis& axis) {
  if (is_early_resize(call)) {
    const double step = 1 / axis.scale();
    const bool is_open = axis.scale() < 1 && axis.output > 1 && step != std::floor(step);
    return is_open && !call.takes_other_reading(kEarlyNearest) ? round_up : round_down;
  }
  const std::string& mode = call.text("nearest_mode");
  if (mode == "round_prefer_floor") return round_half_down;
  if (mode == "round_prefer_ceil") return round_half_up;
  if (mode == "floor") return round_down;
  require(mode == "ceil",
          "nearest_mode must be round_prefer_floor, round_prefer_ceil, floor or ceil, not '{}'",
          mode);
  return round_up;
}

Tensor nearest_along(const Call& call, const Tensor& x, const ResizedAxis& axis) {
  const Rounding rounding = nearest_rounding(call, axis);
  const auto pixel = [&](double at) {
    return static_cast<int64_t>(clamped_to_axis(rounding(at), axis.input).value);
  };
  std::vector<int64_t> positions(axis.output);
  std::vector<std::pair<int64_t, Coordinate>> uncertain;
  for (int64_t i = 0; i < axis.output; ++i) {
    const Coordinate at = axis.coordinate(i);
    positions[i] = pixel(at.chosen);
    if (pixel(at.low) != pixel(at.high)) uncertain.emplace_back(i, at);
  }
  Tensor y = take_along(x, axis.axis, positions);
  if (uncertain.empty() || !call.wants_bounds()) return y;

  TensorBuilder widened(y);
  const AxisView from = view_along(x.shape(), axis.axis);
  const AxisView to = view_along(y.shape(), axis.axis);
  for (const auto& [position, at] : uncertain) {
    call.check_cancelled();
    for (int64_t lane = 0; lane < to.lane_count(); ++lane) {
      const int64_t offset = to.offset(lane, position);
      double error = y.error(offset);
      for (int64_t rival = pixel(at.low); rival <= pixel(at.high); ++rival) {
        error = error_covering(error, y, offset, x, from.offset(lane, rival));
      }
      widened.set_error(offset, error);
    }
  }
  return std::move(widened).finish();
}

std::vector<Tap> taps_at(const ResizedAxis& axis, int64_t position, const Filter& filter,
                         bool excludes_outside) {
  Real x = axis.coordinate(position).exact;
  // Past the ends a narrow triangle sees only the edge, and a crop gives extrapolation_value.
  if ((!filter.is_cubic && filter.scale == 1) || axis.mode == CoordinateMode::TfCropAndResize) {
    x = clamped_to_axis(x, axis.input);
  }
  std::vector<Tap> taps = taps_around(x, filter);
  const auto is_outside = [&](const Tap& tap) {
    return tap.position < 0 || tap.position >= axis.input;
  };
  const bool lost_taps = excludes_outside && std::erase_if(taps, is_outside) > 0;
  if (lost_taps || filter.scale < 1) normalize(taps);
  for (Tap& tap : taps) tap.position = std::clamp<int64_t>(tap.position, 0, axis.input - 1);
  return taps;
}

// A tensor between two axes of an interpolation.
struct Samples {
  Shape shape;
  std::vector<Sample> elements;
  double terms = 1;  // the most input elements behind one of them

  explicit Samples(Shape of_shape) : shape(std::move(of_shape)) {
    require_within("tensor_bytes",
                   element_count(shape) <= limits().tensor_bytes / int64_t{sizeof(Sample)},
                   "interpolating a tensor of shape {} is above the limit", shape);
    ElementCap::check(element_count(shape));
    elements.resize(element_count(shape));
  }
};

Samples interpolate_along(const Call& call, const Samples& x, const ResizedAxis& axis,
                          Filter filter) {
  if (call.flag_or("antialias", false)) filter.scale = std::min(axis.scale(), 1.0);
  const bool excludes_outside = call.flag_or("exclude_outside", false);
  Shape shape = x.shape;
  shape[axis.axis] = axis.output;
  Samples y(shape);
  const AxisView from = view_along(x.shape, axis.axis);
  const AxisView to = view_along(y.shape, axis.axis);

  size_t most_taps = 1;
  for (int64_t position = 0; position < axis.output; ++position) {
    call.check_cancelled();
    const std::vector<Tap> taps = taps_at(axis, position, filter, excludes_outside);
    most_taps = std::max(most_taps, taps.size());
    std::vector<Sample> under(taps.size());
    for (int64_t lane = 0; lane < to.lane_count(); ++lane) {
      const int64_t first = from.offset(lane, 0);
      for (size_t i = 0; i < taps.size(); ++i) {
        under[i] = x.elements[first + taps[i].position * from.inner];
      }
      y.elements[to.offset(lane, position)] = blend(taps, under);
    }
  }
  y.terms = x.terms * static_cast<double>(most_taps);
  return y;
}

// The spec does not say how an average of integers becomes one. The builder truncates.
Real to_integer(const Call& call, Real x) {
  const double nearest = std::nearbyint(x.value);
  const double low = std::nearbyint(x.value - x.error);
  const double high = std::nearbyint(x.value + x.error);
  const bool is_open =
      std::trunc(x.value - x.error) != low || std::trunc(x.value + x.error) != high;
  if (!std::isfinite(x.error) || (is_open && call.takes_other_reading(kTruncatedIntegers)))
    return x;
  return {nearest, std::max(nearest - low, high - nearest)};
}

Tensor interpolated(const Call& call, const std::vector<ResizedAxis>& axes, bool is_cubic) {
  const Tensor x = call.tracked(0).components();
  require(x.dtype() != DType::String, "strings cannot be interpolated");
  const Precision precision = interpolation_precision(x.dtype());
  // The scales are float32 whatever the data, so the weights need be no finer.
  const Filter filter{.is_cubic = is_cubic,
                      .cubic_a = call.number_or("cubic_coeff_a", 0),
                      .precision = std::max(precision, Precision::Float32)};
  Samples samples(x.shape());
  for (int64_t i = 0; i < x.size(); ++i) samples.elements[i] = Sample(x.real(i));
  for (const ResizedAxis& axis : axes) samples = interpolate_along(call, samples, axis, filter);

  TensorBuilder y(x.dtype(), samples.shape);
  for (int64_t i = 0; i < y.size(); ++i) {
    const Real value = finished(samples.elements[i], samples.terms, std::ssize(axes), precision);
    y.set(i, is_float(x.dtype()) ? value : to_integer(call, value));
  }
  return from_components(std::move(y).finish(), call.tracked(0).dtype());
}

Tensor extrapolation_value(const Call& call, DType dtype) {
  Tensor zero = TensorBuilder(dtype, {}).finish();
  if (dtype == DType::String) return zero;
  TensorBuilder parts(zero.components());
  parts.set(0, call.number("extrapolation_value"));
  return from_components(std::move(parts).finish(), dtype);
}

Tensor extrapolated_along(const Call& call, const Tensor& x, const ResizedAxis& axis) {
  const Tensor outside = extrapolation_value(call, x.dtype());
  const AxisView view = view_along(x.shape(), axis.axis);
  const auto last = static_cast<double>(axis.input - 1);
  TensorBuilder y(x);
  for (int64_t position = 0; position < axis.output; ++position) {
    const Coordinate at = axis.coordinate(position);
    if (at.low >= 0 && at.high <= last) continue;
    const bool may_be_inside = at.high >= 0 && at.low <= last;
    for (int64_t lane = 0; lane < view.lane_count(); ++lane) {
      const int64_t offset = view.offset(lane, position);
      if (at.chosen >= 0 && at.chosen <= last) {
        y.set_error(offset, error_covering(x.error(offset), x, offset, outside, 0));
        continue;
      }
      y.copy(offset, outside, 0);
      if (may_be_inside)
        y.set_error(offset, error_covering(outside.error(0), outside, 0, x, offset));
    }
  }
  return std::move(y).finish();
}

}  // namespace

Outputs resize(const Call& call) {
  Tensor y = call.tracked(0);
  const std::string& mode = call.text("mode");
  const bool is_cubic = mode == "cubic" && !is_early_resize(call);
  require(mode == "nearest" || mode == (call.version() == 1 ? "bilinear" : "linear") || is_cubic,
          "this version has no mode '{}'", mode);
  const std::vector<ResizedAxis> axes = resized_axes(call);
  Shape shape = y.shape();
  for (const ResizedAxis& axis : axes) shape[axis.axis] = axis.output;
  TensorBuilder blank(y.dtype(), shape);  // checks the size before any work is done
  if (blank.size() == 0) return {std::move(blank).finish()};

  if (mode == "nearest") {
    for (const ResizedAxis& axis : axes) y = nearest_along(call, y, axis);
  } else if (!axes.empty()) {
    y = interpolated(call, axes, is_cubic);
  }
  for (const ResizedAxis& axis : axes) {
    if (axis.crops()) y = extrapolated_along(call, y, axis);
  }
  return {y};
}

}  // namespace conformance

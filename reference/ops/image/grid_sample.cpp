#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/image/interpolation.h"
#include "reference/ops/image/kernels.h"
#include "reference/ops/tensor/elements.h"

namespace conformance {
namespace {

constexpr Ambiguity kClampedPoint{
    "gridsample_cubic_border", "cubic border padding clamps the point instead of each tap", true};
constexpr Ambiguity kRoundsBeforeReflecting{
    "gridsample_nearest_reflection", "nearest breaks a tie before the point is reflected", true};

constexpr int64_t kZeroPadding = -1;

enum class Mode { Nearest, Linear, Cubic };
enum class Padding { Zeros, Border, Reflection };

Mode mode_of(const Call& call) {
  const std::string& mode = call.text("mode");
  const std::string prefix = call.version() == 16 ? "bi" : "";
  if (mode == prefix + "linear") return Mode::Linear;
  if (mode == prefix + "cubic") return Mode::Cubic;
  require(mode == "nearest", "mode must be {}linear, nearest or {}cubic, not '{}'", prefix, prefix,
          mode);
  return Mode::Nearest;
}

Padding padding_of(const Call& call) {
  const std::string& padding = call.text("padding_mode");
  if (padding == "zeros") return Padding::Zeros;
  if (padding == "border") return Padding::Border;
  require(padding == "reflection", "padding_mode must be zeros, border or reflection, not '{}'",
          padding);
  return Padding::Reflection;
}

// One spatial axis of the input, with what lies beyond its ends.
struct SampledAxis {
  int64_t length;
  int64_t stride;
  Padding padding;
  bool aligns_corners;

  double last() const { return static_cast<double>(length - 1); }
  // How far the border lies outside the centre of the first and the last pixel.
  double margin() const { return aligns_corners ? 0 : 0.5; }
  bool is_outside(double x) const { return x < -margin() || x > last() + margin(); }

  double reflected(double x) const {
    const double span = last() + 2 * margin();
    if (span == 0) return 0;
    const double phase = std::fmod(std::abs(x + margin()), 2 * span);
    return (phase > span ? 2 * span - phase : phase) - margin();
  }

  // The pixel that a whole position shows, or kZeroPadding.
  int64_t pixel(double position) const {
    if (padding == Padding::Zeros && (position < 0 || position > last())) return kZeroPadding;
    if (padding == Padding::Reflection) position = reflected(position);
    return static_cast<int64_t>(std::clamp(position, 0.0, last()));
  }

  // In pixels, and brought near the axis where that changes nothing.
  Real coordinate(Real normalized) const {
    const Real x = (normalized + 1.0) * (last() + 2 * margin()) / 2.0 - margin();
    if (padding == Padding::Reflection) return x;
    constexpr double kPastEveryTap = 3;
    const double near = std::clamp(x.value, -kPastEveryTap, last() + kPastEveryTap);
    const bool is_far = std::abs(x.value - near) > x.error;
    return {near, is_far ? 0 : x.error, x.precision};
  }
};

// The pixels that one point of the grid reads, along each axis.
struct Footprint {
  std::vector<std::vector<Tap>> taps;  // for Nearest, the chosen pixel and then its rivals
  double terms = 1;
  double error = 0;  // unbounded or undefined for a point that cannot be placed
};

class Sampler {
 public:
  Sampler(const Call& call, const Tensor& x)
      : call_(call), x_(x), parts_(x.components()), mode_(mode_of(call)) {
    require(mode_ == Mode::Nearest || x.dtype() != DType::String, "strings cannot be interpolated");
    const std::vector<int64_t> strides = strides_of(x.shape());
    for (int64_t axis = 2; axis < x.rank(); ++axis) {
      axes_.push_back({x.dim(axis), strides[axis], padding_of(call), call.flag("align_corners")});
    }
    precision_ = interpolation_precision(x.dtype());
    coordinate_precision_ =
        std::max(info(call.tracked(1).dtype()).precision, std::min(precision_, Precision::Float32));
  }

  bool copies() const { return mode_ == Mode::Nearest; }

  Footprint footprint(int64_t point) const {
    const int64_t rank = std::ssize(axes_);
    Footprint result;
    std::vector<Real> place;
    for (int64_t axis = 0; axis < rank; ++axis) {
      const Real normalized = call_.tracked(1).real(point * rank + rank - 1 - axis);
      Real x = axes_[axis].coordinate(rounded(normalized, coordinate_precision_));
      if (!std::isfinite(x.value)) x = {0, kUndefined};
      if (!(x.error <= kWidestCoordinateError))
        result.error += std::exchange(x.error, 0) + kUnbounded;
      place.push_back(x);
    }
    if (mode_ == Mode::Cubic && axes_[0].padding == Padding::Border) settle_border(place);
    for (int64_t axis = 0; axis < rank; ++axis) {
      result.taps.push_back(copies() ? nearest_taps(axes_[axis], place[axis])
                                     : weighted_taps(axes_[axis], place[axis]));
      result.terms *= mode_ == Mode::Cubic ? 4 : 2;
    }
    return result;
  }

  // `y` holds components.
  void interpolate(TensorBuilder& y, int64_t to, int64_t plane, const Footprint& footprint) const {
    const int64_t width = is_complex(x_.dtype()) ? 2 : 1;
    for (int64_t part = 0; part < width; ++part) {
      Real value = finished(blended(footprint, 0, plane * width + part, width), footprint.terms,
                            std::ssize(axes_), precision_);
      value.error += footprint.error;
      y.set(to * width + part, value);
    }
  }

  void copy_nearest(TensorBuilder& y, int64_t to, int64_t plane, const Footprint& footprint,
                    const Tensor& zero) const {
    Shape choices;
    for (const std::vector<Tap>& taps : footprint.taps) choices.push_back(std::ssize(taps));
    const auto element = [&](const Index& choice) -> std::pair<const Tensor&, int64_t> {
      int64_t offset = plane;
      for (size_t axis = 0; axis < axes_.size(); ++axis) {
        const int64_t pixel = footprint.taps[axis][choice[axis]].position;
        if (pixel == kZeroPadding) return {zero, 0};
        offset += pixel * axes_[axis].stride;
      }
      return {x_, offset};
    };
    Index choice(choices.size());
    const auto [chosen, offset] = element(choice);
    double error = chosen.error(offset) + footprint.error;
    while (next_index(choice, choices)) {
      const auto [rival, rival_offset] = element(choice);
      error = error_covering(error, chosen, offset, rival, rival_offset);
    }
    y.copy(to, chosen, offset);
    y.set_error(to, error);
  }

 private:
  void settle_border(std::vector<Real>& place) const {
    bool is_outside = false;
    bool would_move = false;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      const double x = place[axis].value;
      const double distance = std::abs(x - std::clamp(x, 0.0, axes_[axis].last()));
      is_outside = is_outside || axes_[axis].is_outside(x);
      would_move = would_move || (0 < distance && distance < 1 && axes_[axis].length > 1);
    }
    if (!is_outside || !would_move || !call_.takes_other_reading(kClampedPoint)) return;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      place[axis].value = std::clamp(place[axis].value, 0.0, axes_[axis].last());
    }
  }

  // Taps on one pixel become one, so that short axes cannot multiply the work.
  static void add_tap(std::vector<Tap>& taps, const Tap& tap) {
    const auto same = std::ranges::find(taps, tap.position, &Tap::position);
    if (same == taps.end()) return taps.push_back(tap);
    *same = {tap.position, same->weight + tap.weight, same->drift + tap.drift,
             same->noise + tap.noise};
  }

  std::vector<Tap> nearest_taps(const SampledAxis& axis, Real x) const {
    std::vector<Tap> taps{{axis.pixel(std::nearbyint(x.value))}};
    if (axis.padding == Padding::Reflection) {
      x.value = axis.reflected(x.value);
      const int64_t reflected_first = axis.pixel(std::nearbyint(x.value));
      if (reflected_first != taps[0].position &&
          !call_.takes_other_reading(kRoundsBeforeReflecting)) {
        taps[0].position = reflected_first;
      }
    }
    if (x.error == 0) return taps;
    const auto last = static_cast<int64_t>(std::floor(x.value + x.error + 0.5));
    for (auto i = static_cast<int64_t>(std::ceil(x.value - x.error - 0.5)); i <= last; ++i) {
      add_tap(taps, {axis.pixel(static_cast<double>(i))});
    }
    return taps;
  }

  std::vector<Tap> weighted_taps(const SampledAxis& axis, Real x) const {
    if (axis.padding == Padding::Reflection && axis.is_outside(x.value)) {
      x.value = axis.reflected(x.value);
      x.error += 3 * rounding_error(axis.last() + 1, coordinate_precision_);
    }
    const Filter filter{.is_cubic = mode_ == Mode::Cubic,
                        .precision = std::max(precision_, coordinate_precision_)};
    std::vector<Tap> taps;
    for (Tap tap : taps_around(x, filter)) {
      tap.position = axis.pixel(static_cast<double>(tap.position));
      add_tap(taps, tap);
    }
    return taps;
  }

  Sample blended(const Footprint& footprint, size_t axis, int64_t offset, int64_t width) const {
    if (axis == axes_.size()) return Sample(parts_.real(offset));
    const std::vector<Tap>& taps = footprint.taps[axis];
    std::vector<Sample> under(taps.size());
    for (size_t i = 0; i < taps.size(); ++i) {
      if (taps[i].position == kZeroPadding) continue;
      under[i] = blended(footprint, axis + 1,
                         offset + taps[i].position * axes_[axis].stride * width, width);
    }
    return blend(taps, under);
  }

  const Call& call_;
  Tensor x_;
  Tensor parts_;
  Mode mode_;
  std::vector<SampledAxis> axes_;
  Precision precision_;
  Precision coordinate_precision_;
};

}  // namespace

Outputs grid_sample(const Call& call) {
  const Tensor& x = call.tracked(0);
  const Tensor& grid = call.tensor(1);
  require(x.rank() >= 3, "X must have shape [N, C, spatial...], not {}", x.shape());
  require(x.rank() == 4 || call.version() > 16, "X must be 4-D before opset 20");
  require<LimitExceeded>(x.rank() <= 18, "X has more than 16 spatial axes");
  require(grid.rank() == x.rank() && grid.dim(0) == x.dim(0) && grid.dim(-1) == x.rank() - 2,
          "a grid of shape {} does not fit X of shape {}", grid.shape(), x.shape());
  const Sampler sampler(call, x);

  Shape shape(grid.shape().begin(), grid.shape().end() - 1);
  shape.insert(shape.begin() + 1, x.dim(1));
  const Tensor blank = TensorBuilder(x.dtype(), shape).finish();
  if (blank.size() == 0) return {blank};
  require(x.size() > 0, "there is nothing to sample in X of shape {}", x.shape());
  const int64_t channels = x.dim(1);
  const int64_t points = element_count(shape, 2, x.rank());
  const int64_t plane_size = element_count(x.shape(), 2, x.rank());

  TensorBuilder y(sampler.copies() ? blank : blank.components());
  call.parallel_for(x.dim(0) * points, 200 * channels, [&](int64_t begin, int64_t end) {
    for (int64_t point = begin; point < end; ++point) {
      const Footprint footprint = sampler.footprint(point);
      for (int64_t channel = 0; channel < channels; ++channel) {
        const int64_t plane = point / points * channels + channel;
        const int64_t to = plane * points + point % points;
        if (sampler.copies()) {
          sampler.copy_nearest(y, to, plane * plane_size, footprint, blank);
        } else {
          sampler.interpolate(y, to, plane * plane_size, footprint);
        }
      }
    }
  });
  const Tensor result = std::move(y).finish();
  return {sampler.copies() ? result : from_components(result, x.dtype())};
}

}  // namespace conformance

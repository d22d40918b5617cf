#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/image/resize_geometry.h"

namespace conformance {
namespace {

Real as_real(double value) {
  const bool is_exact = is_representable(value, Precision::Float32);
  return {value, is_exact ? 0 : rounding_error(value, Precision::Float32), Precision::Float32};
}

float as_float(double value) { return static_cast<float>(value); }

// The spec's formulas, in Real or in float.
template <typename Number>
Number original_coordinate(const ResizedAxis& axis, int64_t position, Number (*number)(double)) {
  const Number x = number(static_cast<double>(position));
  const Number half = number(0.5);
  const Number one = number(1);
  const Number input = number(static_cast<double>(axis.input));
  const Number length = number(axis.length_resized);
  const Number scale = number(axis.scale_numerator) / number(axis.scale_denominator);
  switch (axis.mode) {
    case CoordinateMode::PytorchHalfPixel:
      if (axis.length_resized <= 1) return number(0);
      [[fallthrough]];
    case CoordinateMode::HalfPixel:
      return (x + half) / scale - half;
    case CoordinateMode::HalfPixelSymmetric: {
      const Number adjustment = number(static_cast<double>(axis.output)) / (scale * input);
      return input * half * (one - adjustment) + (x + half) / scale - half;
    }
    case CoordinateMode::AlignCorners:
      return position == 0 ? number(0) : x * (input - one) / (length - one);
    case CoordinateMode::Asymmetric:
      return x / scale;
    case CoordinateMode::TfHalfPixelForNearest:
      return (x + half) / scale;
    case CoordinateMode::TfCropAndResize:
      break;
  }
  const Number start = number(axis.roi_start);
  const Number end = number(axis.roi_end);
  if (axis.length_resized <= 1) return half * (start + end) * (input - one);
  return start * (input - one) + x * (end - start) * (input - one) / (length - one);
}

}  // namespace

double ResizedAxis::target_length() const {
  const double length = static_cast<double>(input) * scale_numerator / scale_denominator;
  // A scale of 0.7f is meant to make 7 of 10.
  const double whole = std::round(length);
  return round_to(DType::Float32, length) == whole ? whole : length;
}

Coordinate ResizedAxis::coordinate(int64_t position) const {
  Real exact = original_coordinate(*this, position, as_real);
  const double in_float32 = original_coordinate(*this, position, as_float);
  const double tie = std::round(2 * exact.value) / 2;
  // What is left this close to a tie is our own rounding.
  const bool is_tie = std::abs(exact.value - tie) <= exact.error * 0x1p-26;
  if (is_tie) exact.value = tie;
  const double chosen = is_tie || !std::isfinite(in_float32) ? exact.value : in_float32;

  // A tie that comes from one ratio of exact numbers is the spec's to break: an engine may miss it
  // only as the formula itself does in float32.
  const bool is_one_ratio = !crops() && mode != CoordinateMode::HalfPixelSymmetric;
  if (is_tie && is_one_ratio) {
    return {exact, chosen, std::min(tie, in_float32), std::max(tie, in_float32)};
  }
  return {exact, chosen, exact.value - exact.error, exact.value + exact.error};
}

}  // namespace conformance

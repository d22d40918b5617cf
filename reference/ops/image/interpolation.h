#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "reference/core/tensor.h"

// Weighted averages around a coordinate that is itself rounded.
namespace conformance {

// In pixels. Sampling at a coordinate that is less sure gives an unbounded result.
inline constexpr double kWidestCoordinateError = 4;

struct Filter {
  bool is_cubic = false;
  double cubic_a = -0.75;
  double scale = 1;  // below 1, it widens the filter against aliasing
  // Of the weights.
  Precision precision = Precision::Float32;
};

struct Tap {
  int64_t position;
  double weight;
  double drift;  // how far the error of the coordinate can move the weight
  double noise;  // and how far its own evaluation can
};

// `x` moved onto an axis of `length`. Its error shrinks to what the axis has room for.
Real clamped_to_axis(Real x, int64_t length);

// Every position, inside the axis or not, that an engine may give a weight. `x` must be finite.
std::vector<Tap> taps_around(Real x, const Filter& filter);

// Makes the weights add up to 1.
void normalize(std::vector<Tap>& taps);

// A value on its way through the axes. The rounding of the sums is left to finished(), since
// engines may take the axes in any order, or all at once.
struct Sample {
  double value = 0;
  double error = 0;
  double magnitude = 0;  // the sum of the terms' absolute values

  Sample() = default;
  explicit Sample(Real x);
};

// samples[i] lies under taps[i]. The weights must add up to 1. The result is undefined where an
// infinity or NaN has a weight of about 0, since engines may skip it or multiply by it.
Sample blend(std::span<const Tap> taps, std::span<const Sample> samples);

// `terms` counts the input elements that were weighted, over `axes` axes.
Real finished(const Sample& sample, double terms, int64_t axes, Precision precision);

// The precision in which engines interpolate a type: integers go through float32.
Precision interpolation_precision(DType dtype);

}  // namespace conformance

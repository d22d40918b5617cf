#pragma once

#include <cstdint>
#include <vector>

#include "reference/ops/kernel.h"

namespace conformance {

enum class CoordinateMode {
  HalfPixel,
  HalfPixelSymmetric,
  PytorchHalfPixel,
  AlignCorners,
  Asymmetric,
  TfHalfPixelForNearest,
  TfCropAndResize,
};

// Where an output position lies along the input's axis.
struct Coordinate {
  Real exact;
  // For decisions, such as which pixel is nearest: the value that we go by, and the range of those
  // that a correct engine may go by.
  double chosen;
  double low;
  double high;
};

struct ResizedAxis {
  int64_t axis;
  CoordinateMode mode;
  int64_t input;
  int64_t output;
  // The scale as a fraction, which keeps exact ties exact.
  double scale_numerator = 1;
  double scale_denominator = 1;
  double length_resized = 0;  // as the spec's formulas take it
  double roi_start = 0;
  double roi_end = 1;

  double scale() const { return scale_numerator / scale_denominator; }
  // Input times scale, which may be fractional.
  double target_length() const;
  bool crops() const { return roi_start != 0 || roi_end != 1; }
  Coordinate coordinate(int64_t position) const;
};

// The axes that a Resize or Upsample node changes, with those that shrink first.
std::vector<ResizedAxis> resized_axes(const Call& call);

// Upsample and Resize-10, which have no choice of coordinates or rounding.
inline bool is_early_resize(const Call& call) { return call.version() <= 10; }

}  // namespace conformance

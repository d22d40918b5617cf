#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

#include "reference/core/require.h"
#include "reference/core/tensor.h"

// The file formats of ImageDecoder. Each decoder throws CorruptImage for a file that breaks its
// format, and Unsupported for a rare variant that it does not read. Alpha is dropped.
namespace conformance {

struct CorruptImage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

using FileBytes = std::span<const uint8_t>;
using Rgb = std::array<uint8_t, 3>;

class RgbImage {
 public:
  // Starts black. Throws LimitExceeded for an image that no tensor may hold.
  RgbImage(int64_t height, int64_t width);

  int64_t height() const { return pixels_.shape()[0]; }
  int64_t width() const { return pixels_.shape()[1]; }
  uint8_t* row(int64_t y);
  void set(int64_t y, int64_t x, Rgb color);

  // How far another correct decoder may be from ours, in each channel.
  int tolerance = 0;

 private:
  TensorBuilder pixels_;
};

// JPEG lets the inverse DCT be off by 1 in each component, which the colour transform adds up.
inline constexpr int kLossyTolerance = 3;

// Brings a sample from [0, largest] to [0, 255].
uint8_t to_eight_bits(uint64_t sample, uint64_t largest);

RgbImage decode_bmp(FileBytes file);
RgbImage decode_jpeg(FileBytes file);
RgbImage decode_jpeg2000(FileBytes file);
RgbImage decode_png(FileBytes file);
RgbImage decode_pnm(FileBytes file);
RgbImage decode_tiff(FileBytes file);
RgbImage decode_webp(FileBytes file);

}  // namespace conformance

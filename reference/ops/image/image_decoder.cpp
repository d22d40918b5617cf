#include <algorithm>
#include <string_view>
#include <utility>

#include "reference/ops/image/codecs.h"
#include "reference/ops/image/kernels.h"

namespace conformance {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view signature;
  RgbImage (*decode)(FileBytes);
};

constexpr Format kFormats[] = {
    {"BM", decode_bmp},
    {"\xFF\xD8", decode_jpeg},
    {"\0\0\0\x0CjP  "sv, decode_jpeg2000},
    {"\xFF\x4F\xFF\x51", decode_jpeg2000},
    {"\x89PNG", decode_png},
    {"P", decode_pnm},
    {"II", decode_tiff},
    {"MM", decode_tiff},
    {"RIFF", decode_webp},
};

RgbImage decoded(std::span<const std::byte> stream) {
  const std::string_view text(reinterpret_cast<const char*>(stream.data()), stream.size());
  for (const Format& format : kFormats) {
    if (!text.starts_with(format.signature)) continue;
    return format.decode({reinterpret_cast<const uint8_t*>(stream.data()), stream.size()});
  }
  fail<CorruptImage>("the format is unknown");
}

Shape shape_of_image(int64_t height, int64_t width) {
  require<CorruptImage>(height > 0 && width > 0, "the image has no pixels");
  return {height, width, 3};
}

Tensor in_pixel_format(RgbImage image, const std::string& format) {
  const bool is_gray = format == "Grayscale";
  const bool is_reversed = format == "BGR";
  TensorBuilder y(DType::UInt8, {image.height(), image.width(), is_gray ? 1 : 3});
  const uint8_t* pixel = image.row(0);
  for (int64_t to = 0; to < y.size(); pixel += 3) {
    if (is_gray) {
      // ITU-R BT.601, whose weights engines hold in fixed point of various widths.
      const int luma = (299 * pixel[0] + 587 * pixel[1] + 114 * pixel[2] + 500) / 1000;
      const bool is_colored = pixel[0] != pixel[1] || pixel[1] != pixel[2];
      y.set_integer(to++, luma, image.tolerance + (is_colored ? 1 : 0));
      continue;
    }
    for (int i = 0; i < 3; ++i)
      y.set_integer(to++, pixel[is_reversed ? 2 - i : i], image.tolerance);
  }
  return std::move(y).finish();
}

}  // namespace

RgbImage::RgbImage(int64_t height, int64_t width)
    : pixels_(DType::UInt8, shape_of_image(height, width)) {}

uint8_t* RgbImage::row(int64_t y) {
  return reinterpret_cast<uint8_t*>(pixels_.bytes().data()) + 3 * y * width();
}

void RgbImage::set(int64_t y, int64_t x, Rgb color) {
  require<CorruptImage>(0 <= y && y < height() && 0 <= x && x < width(),
                        "a pixel lies outside the image");
  std::ranges::copy(color, row(y) + 3 * x);
}

uint8_t to_eight_bits(uint64_t sample, uint64_t largest) {
  return largest == 0 ? 0 : (sample * 255 + largest / 2) / largest;
}

Outputs image_decoder(const Call& call) {
  const Tensor& stream = call.parameter(0);
  require(stream.rank() == 1, "encoded_stream must be 1-D, but has shape {}", stream.shape());
  const std::string& format = call.text("pixel_format");
  require(format == "RGB" || format == "BGR" || format == "Grayscale",
          "pixel_format must be RGB, BGR or Grayscale, not '{}'", format);
  try {
    return {in_pixel_format(decoded(stream.bytes()), format)};
  } catch (const CorruptImage&) {
    return {TensorBuilder(DType::UInt8, {0, 0, format == "Grayscale" ? 1 : 3}).finish()};
  }
}

}  // namespace conformance

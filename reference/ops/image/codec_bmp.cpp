#include <bit>

#include "reference/ops/image/codecs.h"

namespace conformance {
namespace {

constexpr int64_t kFileHeaderSize = 14;
constexpr int64_t kCoreHeaderSize = 12;  // OS/2's, with 16-bit sizes and 3-byte colours
constexpr int64_t kInfoHeaderSize = 40;

enum Compression : uint32_t { kNone, kRle8, kRle4, kBitFields, kJpeg, kPng, kAlphaBitFields };

uint32_t little_endian(FileBytes file, int64_t offset, int64_t width) {
  require<CorruptImage>(offset + width <= std::ssize(file), "the file ends early");
  uint32_t value = 0;
  for (int64_t i = width - 1; i >= 0; --i) value = value << 8 | file[offset + i];
  return value;
}

class Bitmap {
 public:
  explicit Bitmap(FileBytes file)
      : file_(file), pixels_at_(field(10, 4)), header_size_(field(kFileHeaderSize, 4)) {
    const bool is_core = header_size_ == kCoreHeaderSize;
    require<CorruptImage>(is_core || header_size_ >= kInfoHeaderSize, "the header is too short");
    width_ = static_cast<int32_t>(is_core ? field(18, 2) : field(18, 4));
    const int64_t height = static_cast<int32_t>(is_core ? field(20, 2) : field(22, 4));
    height_ = std::abs(height);
    is_top_down_ = height < 0;
    bits_ = field(is_core ? 24 : 28, 2);
    compression_ = is_core ? kNone : field(30, 4);
    require<CorruptImage>(width_ > 0 && height_ > 0, "the image has no pixels");
  }

  RgbImage decode() const {
    if (compression_ == kJpeg || compression_ == kPng) {
      require<CorruptImage>(pixels_at_ < std::ssize(file_), "the file ends early");
      return (compression_ == kJpeg ? decode_jpeg : decode_png)(file_.subspan(pixels_at_));
    }
    const bool has_runs =
        (compression_ == kRle8 && bits_ == 8) || (compression_ == kRle4 && bits_ == 4);
    return has_runs ? decode_runs() : decode_rows();
  }

 private:
  uint32_t field(int64_t offset, int64_t width) const {
    return little_endian(file_, offset, width);
  }
  int64_t from_top(int64_t row) const { return is_top_down_ ? row : height_ - 1 - row; }

  Rgb palette_color(int64_t index) const {
    const int64_t entry_size = header_size_ == kCoreHeaderSize ? 3 : 4;
    const uint32_t bgr = field(kFileHeaderSize + header_size_ + index * entry_size, 3);
    return {static_cast<uint8_t>(bgr >> 16), static_cast<uint8_t>(bgr >> 8),
            static_cast<uint8_t>(bgr)};
  }

  // Pixel x of those that are packed from `offset` on.
  uint32_t packed(int64_t offset, int64_t x) const {
    if (bits_ >= 8) return field(offset + x * bits_ / 8, bits_ / 8);
    return field(offset + x * bits_ / 8, 1) >> (8 - bits_ - x * bits_ % 8) & ((1U << bits_) - 1);
  }

  std::array<uint32_t, 3> channel_masks() const {
    if (compression_ != kNone) return {field(54, 4), field(58, 4), field(62, 4)};
    if (bits_ == 16) return {0x7C00, 0x03E0, 0x001F};
    return {0xFF0000, 0x00FF00, 0x0000FF};
  }

  RgbImage decode_rows() const {
    require<CorruptImage>(bits_ == 24 || (bits_ <= 32 && std::has_single_bit<uint32_t>(bits_)),
                          "the pixel size is unknown");
    const bool has_masks = compression_ == kBitFields || compression_ == kAlphaBitFields;
    require<CorruptImage>(compression_ == kNone || (has_masks && bits_ > 8),
                          "the compression is unknown");
    const int64_t row_size = (width_ * bits_ + 31) / 32 * 4;
    require<CorruptImage>(height_ - 1 <= (std::ssize(file_) - pixels_at_) / row_size &&
                              width_ * bits_ / 8 <= std::ssize(file_),
                          "the file ends early");
    const std::array<uint32_t, 3> masks = channel_masks();
    RgbImage image(height_, width_);
    image.tolerance = bits_ == 16 ? 1 : 0;  // short samples are widened in more than one way
    for (int64_t row = 0; row < height_; ++row) {
      for (int64_t x = 0; x < width_; ++x) {
        const uint32_t pixel = packed(pixels_at_ + row * row_size, x);
        const auto channel = [&](int i) { return to_eight_bits(pixel & masks[i], masks[i]); };
        image.set(from_top(row), x,
                  bits_ <= 8 ? palette_color(pixel) : Rgb{channel(0), channel(1), channel(2)});
      }
    }
    return image;
  }

  RgbImage decode_runs() const {
    enum Escape : uint32_t { kEndOfRow, kEndOfImage, kJump };
    RgbImage image(height_, width_);
    int64_t row = 0;
    int64_t x = 0;
    const auto put = [&](uint32_t index) {
      // Writers pad a row's last run.
      if (x < width_) image.set(from_top(row), x, palette_color(index));
      ++x;
    };
    for (int64_t at = pixels_at_; row < height_; at += 2) {
      const uint32_t count = field(at, 1);
      const uint32_t code = field(at + 1, 1);
      if (count > 0) {
        for (int64_t i = 0; i < count; ++i) put(packed(at + 1, i % (8 / bits_)));
      } else if (code == kEndOfImage) {
        break;
      } else if (code == kEndOfRow) {
        x = 0;
        ++row;
      } else if (code == kJump) {
        at += 2;
        x += field(at, 1);
        row += field(at + 1, 1);
      } else {
        for (int64_t i = 0; i < code; ++i) put(packed(at + 2, i));
        at += (code * bits_ + 15) / 16 * 2;
      }
    }
    return image;
  }

  FileBytes file_;
  int64_t pixels_at_;
  int64_t header_size_;
  int64_t width_;
  int64_t height_;
  bool is_top_down_;
  int64_t bits_;
  uint32_t compression_;
};

}  // namespace

RgbImage decode_bmp(FileBytes file) { return Bitmap(file).decode(); }

}  // namespace conformance

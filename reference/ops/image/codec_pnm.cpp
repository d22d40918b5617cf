#include "reference/ops/image/codecs.h"

namespace conformance {
namespace {

bool is_digit(uint8_t c) { return c >= '0' && c <= '9'; }
bool is_space(uint8_t c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

class PnmReader {
 public:
  explicit PnmReader(FileBytes file) : rest_(file) {}

  int64_t bytes_left() const { return std::ssize(rest_); }

  uint8_t byte() {
    require<CorruptImage>(!rest_.empty(), "the file ends early");
    const uint8_t first = rest_[0];
    rest_ = rest_.subspan(1);
    return first;
  }

  // The next digit, past any white space and comments.
  int64_t digit() {
    uint8_t c = byte();
    for (bool in_comment = false; in_comment || c == '#' || is_space(c); c = byte()) {
      in_comment = c == '#' || (in_comment && c != '\n' && c != '\r');
    }
    require<CorruptImage>(is_digit(c), "a number is missing");
    return c - '0';
  }

  int64_t number() {
    int64_t value = digit();
    while (!rest_.empty() && is_digit(rest_[0])) {
      value = value * 10 + (byte() - '0');
      require<CorruptImage>(value <= INT32_MAX, "a number is too large");
    }
    return value;
  }

  int64_t binary_sample(int64_t largest) {
    const int64_t first = byte();
    return largest < 256 ? first : first << 8 | byte();
  }

 private:
  FileBytes rest_;
};

void read_bits(PnmReader& reader, RgbImage& image, bool is_binary) {
  uint8_t bits = 0;
  for (int64_t y = 0; y < image.height(); ++y) {
    for (int64_t x = 0; x < image.width(); ++x) {
      if (is_binary && x % 8 == 0) bits = reader.byte();
      const int64_t ink = is_binary ? bits >> (7 - x % 8) & 1 : reader.digit();
      require<CorruptImage>(ink <= 1, "a bit is neither 0 nor 1");
      image.set(y, x, ink == 1 ? Rgb{0, 0, 0} : Rgb{255, 255, 255});
    }
  }
}

void read_samples(PnmReader& reader, RgbImage& image, bool is_binary, bool has_color,
                  int64_t largest) {
  const auto sample = [&] {
    const int64_t value = is_binary ? reader.binary_sample(largest) : reader.number();
    require<CorruptImage>(value <= largest, "a sample is above the largest value");
    return to_eight_bits(value, largest);
  };
  image.tolerance = 255 % largest == 0 ? 0 : 1;
  for (int64_t y = 0; y < image.height(); ++y) {
    for (int64_t x = 0; x < image.width(); ++x) {
      const uint8_t first = sample();
      image.set(y, x, has_color ? Rgb{first, sample(), sample()} : Rgb{first, first, first});
    }
  }
}

}  // namespace

// P1 to P3 are bits, grays and colours as text, and P4 to P6 the same as bytes.
RgbImage decode_pnm(FileBytes file) {
  PnmReader reader(file.subspan(1));
  const int kind = reader.byte() - '0';
  require<CorruptImage>(1 <= kind && kind <= 6, "the format is unknown");
  const bool is_binary = kind > 3;
  const bool is_bitmap = kind % 3 == 1;
  const int64_t width = reader.number();
  const int64_t height = reader.number();
  const int64_t largest = is_bitmap ? 1 : reader.number();
  require<CorruptImage>(1 <= largest && largest <= 65535, "the largest value is out of range");
  if (is_binary) require<CorruptImage>(is_space(reader.byte()), "the header does not end");
  require<CorruptImage>(width * height / 8 <= reader.bytes_left(), "the file ends early");

  RgbImage image(height, width);
  if (is_bitmap) {
    read_bits(reader, image, is_binary);
  } else {
    read_samples(reader, image, is_binary, kind % 3 == 0, largest);
  }
  return image;
}

}  // namespace conformance

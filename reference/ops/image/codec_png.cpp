#include <png.h>

#include <cstring>
#include <new>

#include "reference/ops/image/codecs.h"

namespace conformance {
namespace {

void png_on_error(png_structp png, png_const_charp /*message*/) { png_longjmp(png, 1); }
void png_on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void png_on_read(png_structp png, png_bytep buffer, size_t count) {
  FileBytes& rest = *static_cast<FileBytes*>(png_get_io_ptr(png));
  if (count > rest.size()) png_error(png, "the file ends early");
  std::memcpy(buffer, rest.data(), count);
  rest = rest.subspan(count);
}

// libpng reports an error with longjmp, so the functions that call it hold no objects.
struct PngReader {
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, png_on_error, png_on_warning);
  png_infop info = png_create_info_struct(png);

  PngReader() = default;
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png, &info, nullptr); }

  bool read_header(FileBytes& rest) const {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_set_read_fn(png, &rest, png_on_read);
    png_read_info(png, info);
    return true;
  }

  bool read_pixels(RgbImage& image) const {
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_strip_alpha(png);
    png_set_gray_to_rgb(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (static_cast<int64_t>(png_get_rowbytes(png, info)) != 3 * image.width()) return false;
    for (int64_t i = 0; i < passes * image.height(); ++i) {
      png_read_row(png, image.row(i % image.height()), nullptr);
    }
    return true;
  }
};

}  // namespace

RgbImage decode_png(FileBytes file) {
  const PngReader reader;
  if (reader.info == nullptr) throw std::bad_alloc();
  require<CorruptImage>(reader.read_header(file), "the header is broken");
  RgbImage image(png_get_image_height(reader.png, reader.info),
                 png_get_image_width(reader.png, reader.info));
  // Some decoders keep the high byte instead of rounding.
  image.tolerance = png_get_bit_depth(reader.png, reader.info) == 16 ? 1 : 0;
  require<CorruptImage>(reader.read_pixels(image), "the pixels are broken");
  return image;
}

}  // namespace conformance

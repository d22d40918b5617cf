#include <csetjmp>
#include <vector>

#include "reference/ops/image/codecs.h"

// These need <cstdio> before them.
#include <jerror.h>
#include <jpeglib.h>

namespace conformance {
namespace {

[[noreturn]] void jpeg_on_error(j_common_ptr jpeg) {
  std::longjmp(*static_cast<std::jmp_buf*>(jpeg->client_data), 1);
}

// libjpeg only warns of damaged data, and then makes up the pixels.
void jpeg_on_message(j_common_ptr jpeg, int level) {
  const int code = jpeg->err->msg_code;
  const bool is_harmless = code == JWRN_EXTRANEOUS_DATA || code == JWRN_JFIF_MAJOR;
  if (level < 0 && !is_harmless) jpeg_on_error(jpeg);
}

// Adobe stores the inks inverted.
void set_from_inks(RgbImage& image, int64_t y, const uint8_t* inks) {
  constexpr uint64_t kFull = uint64_t{255} * 255;
  for (int64_t x = 0; x < image.width(); ++x, inks += 4) {
    const auto light = [&](int i) { return to_eight_bits(inks[i] * inks[3], kFull); };
    image.set(y, x, {light(0), light(1), light(2)});
  }
}

// libjpeg reports an error with longjmp, so the functions that call it hold no objects.
struct JpegReader {
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  std::jmp_buf escape{};

  JpegReader() {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = &escape;
    errors.error_exit = jpeg_on_error;
    errors.emit_message = jpeg_on_message;
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&jpeg); }

  bool read_header(FileBytes file) {
    if (setjmp(escape) != 0) return false;
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, file.data(), file.size());
    return jpeg_read_header(&jpeg, TRUE) == JPEG_HEADER_OK;
  }

  // `inks` has room for one row of CMYK.
  bool read_pixels(RgbImage& image, uint8_t* inks) {
    if (setjmp(escape) != 0) return false;
    const bool has_inks = jpeg.out_color_space == JCS_CMYK;
    if (!has_inks) jpeg.out_color_space = JCS_RGB;
    jpeg_start_decompress(&jpeg);
    for (int64_t y = 0; y < image.height(); ++y) {
      JSAMPROW row = has_inks ? inks : image.row(y);
      if (jpeg_read_scanlines(&jpeg, &row, 1) != 1) return false;
      if (has_inks) set_from_inks(image, y, inks);
    }
    return true;
  }
};

}  // namespace

// The library's default upsampling of chroma is the one that the spec describes.
RgbImage decode_jpeg(FileBytes file) {
  JpegReader reader;
  require<CorruptImage>(reader.read_header(file), "the header is broken");
  require<Unsupported>(reader.jpeg.data_precision == 8,
                       "JPEG files with samples of {} bits are not read",
                       reader.jpeg.data_precision);
  RgbImage image(reader.jpeg.image_height, reader.jpeg.image_width);
  image.tolerance = reader.jpeg.num_components == 1 ? 1 : kLossyTolerance;
  std::vector<uint8_t> inks(4 * image.width());
  require<CorruptImage>(reader.read_pixels(image, inks.data()), "the pixels are broken");
  return image;
}

}  // namespace conformance

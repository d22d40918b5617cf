#include <openjpeg.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <new>

#include "reference/core/limits.h"
#include "reference/ops/image/codecs.h"
#include "reference/ops/image/memory_file.h"

namespace conformance {
namespace {

using Codec = std::unique_ptr<opj_codec_t, decltype(&opj_destroy_codec)>;
using Stream = std::unique_ptr<opj_stream_t, decltype(&opj_stream_destroy)>;
using Planes = std::unique_ptr<opj_image_t, decltype(&opj_image_destroy)>;

OPJ_SIZE_T jpeg2000_on_read(void* buffer, OPJ_SIZE_T count, void* file) {
  const uint64_t done = MemoryFile::of(file).read(buffer, count);
  return done > 0 ? done : static_cast<OPJ_SIZE_T>(-1);
}

OPJ_OFF_T jpeg2000_on_skip(OPJ_OFF_T count, void* file) {
  MemoryFile::of(file).position += count;
  return count;
}

OPJ_BOOL jpeg2000_on_seek(OPJ_OFF_T position, void* file) {
  MemoryFile::of(file).position = position;
  return OPJ_TRUE;
}

Stream stream_over(MemoryFile& file) {
  Stream stream(opj_stream_default_create(OPJ_TRUE), opj_stream_destroy);
  if (!stream) throw std::bad_alloc();
  opj_stream_set_user_data(stream.get(), &file, nullptr);
  opj_stream_set_user_data_length(stream.get(), file.bytes.size());
  opj_stream_set_read_function(stream.get(), jpeg2000_on_read);
  opj_stream_set_skip_function(stream.get(), jpeg2000_on_skip);
  opj_stream_set_seek_function(stream.get(), jpeg2000_on_seek);
  return stream;
}

bool is_reversible(const Codec& codec) {
  opj_codestream_info_v2_t* info = opj_get_cstr_info(codec.get());
  if (info == nullptr) return false;
  const opj_tccp_info_t* coding = info->m_default_tile_info.tccp_info;
  const bool result = coding != nullptr && coding->qmfbid == 1;
  opj_destroy_cstr_info(&info);
  return result;
}

// A plane may be subsampled, signed, and of any depth.
uint8_t sample_at(const opj_image_comp_t& plane, int64_t y, int64_t x) {
  const int64_t row = std::min<int64_t>(y / plane.dy, plane.h - 1);
  const int64_t column = std::min<int64_t>(x / plane.dx, plane.w - 1);
  const int64_t levels = int64_t{1} << plane.prec;
  const int64_t value = plane.data[row * plane.w + column] + (plane.sgnd != 0 ? levels / 2 : 0);
  return to_eight_bits(std::clamp<int64_t>(value, 0, levels - 1), levels - 1);
}

Rgb from_ycc(Rgb ycc) {
  const auto channel = [&](double blue, double red) {
    const double value = ycc[0] + blue * (ycc[1] - 128) + red * (ycc[2] - 128);
    return static_cast<uint8_t>(std::clamp(std::round(value), 0.0, 255.0));
  };
  return {channel(0, 1.402), channel(-0.344136, -0.714136), channel(1.772, 0)};
}

void copy_planes(const opj_image_t& planes, RgbImage& image) {
  require<Unsupported>(planes.color_space != OPJ_CLRSPC_CMYK, "CMYK JPEG 2000 files are not read");
  const bool has_color = planes.numcomps >= 3;
  const bool is_ycc = has_color && planes.color_space == OPJ_CLRSPC_SYCC;
  for (const opj_image_comp_t& plane : std::span(planes.comps, has_color ? 3 : 1)) {
    require<CorruptImage>(plane.data != nullptr && plane.w > 0 && plane.h > 0 && plane.dx > 0 &&
                              plane.dy > 0 && plane.prec >= 1 && plane.prec <= 32,
                          "a plane is broken");
    if (plane.prec != 8 || is_ycc) image.tolerance = std::max(image.tolerance, 1);
  }
  for (int64_t y = 0; y < image.height(); ++y) {
    for (int64_t x = 0; x < image.width(); ++x) {
      const auto channel = [&](int i) { return sample_at(planes.comps[has_color ? i : 0], y, x); };
      const Rgb color{channel(0), channel(1), channel(2)};
      image.set(y, x, is_ycc ? from_ycc(color) : color);
    }
  }
}

}  // namespace

RgbImage decode_jpeg2000(FileBytes file) {
  const bool is_bare_codestream = file[0] == 0xFF;
  const Codec codec(opj_create_decompress(is_bare_codestream ? OPJ_CODEC_J2K : OPJ_CODEC_JP2),
                    opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  if (!codec || opj_setup_decoder(codec.get(), &parameters) == 0) throw std::bad_alloc();
  MemoryFile source{file};
  const Stream stream = stream_over(source);

  opj_image_t* header = nullptr;
  const bool has_header = opj_read_header(stream.get(), codec.get(), &header) != 0;
  const Planes planes(header, opj_image_destroy);
  require<CorruptImage>(has_header && planes && planes->numcomps > 0, "the header is broken");
  RgbImage image(int64_t{planes->y1} - planes->y0, int64_t{planes->x1} - planes->x0);
  require_within("tensor_bytes",
                 image.height() * image.width() <=
                     limits().tensor_bytes / int64_t{sizeof(OPJ_INT32)} / planes->numcomps,
                 "the image's planes are above the limit");
  image.tolerance = is_reversible(codec) ? 0 : kLossyTolerance;
  require<CorruptImage>(opj_decode(codec.get(), stream.get(), planes.get()) != 0,
                        "the pixels are broken");
  copy_planes(*planes, image);
  return image;
}

}  // namespace conformance

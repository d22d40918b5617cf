#include <tiffio.h>

#include <memory>
#include <new>
#include <vector>

#include "reference/core/limits.h"
#include "reference/ops/image/codecs.h"
#include "reference/ops/image/memory_file.h"

namespace conformance {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

tmsize_t tiff_on_read(thandle_t file, void* buffer, tmsize_t count) {
  return static_cast<tmsize_t>(MemoryFile::of(file).read(buffer, count));
}

toff_t tiff_on_seek(thandle_t handle, toff_t offset, int origin) {
  MemoryFile& file = MemoryFile::of(handle);
  if (origin == SEEK_CUR) offset += file.position;
  if (origin == SEEK_END) offset += file.bytes.size();
  return file.position = offset;
}

tmsize_t tiff_on_write(thandle_t /*file*/, void* /*buffer*/, tmsize_t /*count*/) { return 0; }
int tiff_on_close(thandle_t /*file*/) { return 0; }
toff_t tiff_on_size(thandle_t file) { return MemoryFile::of(file).bytes.size(); }

// Returning 1 keeps libtiff from printing the message.
int tiff_on_message(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
                    va_list /*arguments*/) {
  return 1;
}

Tiff open_tiff(MemoryFile& file) {
  const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
      TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), tiff_on_message, nullptr);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), tiff_on_message, nullptr);
  TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), limits().tensor_bytes);
  return {TIFFClientOpenExt("image", "rm", &file, tiff_on_read, tiff_on_write, tiff_on_seek,
                            tiff_on_close, tiff_on_size, nullptr, nullptr, options.get()),
          TIFFClose};
}

template <typename Field>
Field field_of(const Tiff& tiff, uint32_t tag) {
  Field value = 0;
  TIFFGetFieldDefaulted(tiff.get(), tag, &value);
  return value;
}

// libtiff multiplies the colours by alpha, unless it takes that to have been done.
void keep_colors_under_alpha(const Tiff& tiff) {
  uint16_t count = 0;
  uint16_t* kinds = nullptr;
  if (TIFFGetField(tiff.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) == 0 || count == 0) return;
  std::vector<uint16_t> associated(count, EXTRASAMPLE_ASSOCALPHA);
  TIFFSetField(tiff.get(), TIFFTAG_EXTRASAMPLES, count, associated.data());
}

}  // namespace

RgbImage decode_tiff(FileBytes file) {
  MemoryFile source{file};
  const Tiff tiff = open_tiff(source);
  require<CorruptImage>(tiff != nullptr, "the header is broken");
  const auto bits = field_of<uint16_t>(tiff, TIFFTAG_BITSPERSAMPLE);
  require<Unsupported>(bits != 32 && bits != 64, "TIFF files with samples of {} bits are not read",
                       bits);
  const auto height = field_of<uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  const auto width = field_of<uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  RgbImage image(height, width);
  const bool is_lossy = field_of<uint16_t>(tiff, TIFFTAG_COMPRESSION) == COMPRESSION_JPEG;
  image.tolerance = is_lossy ? kLossyTolerance : static_cast<int>(bits > 8);

  keep_colors_under_alpha(tiff);
  TensorBuilder raster(DType::UInt32, {height, width});
  auto* pixel = reinterpret_cast<uint32_t*>(raster.bytes().data());
  require<CorruptImage>(
      TIFFReadRGBAImageOriented(tiff.get(), width, height, pixel, ORIENTATION_TOPLEFT, 1) != 0,
      "the pixels are broken");
  for (int64_t i = 0; i < raster.size(); ++i, ++pixel) {
    image.set(i / width, i % width,
              {static_cast<uint8_t>(TIFFGetR(*pixel)), static_cast<uint8_t>(TIFFGetG(*pixel)),
               static_cast<uint8_t>(TIFFGetB(*pixel))});
  }
  return image;
}

}  // namespace conformance

#include <webp/decode.h>

#include "reference/ops/image/codecs.h"

namespace conformance {

RgbImage decode_webp(FileBytes file) {
  WebPBitstreamFeatures features;
  require<CorruptImage>(WebPGetFeatures(file.data(), file.size(), &features) == VP8_STATUS_OK,
                        "the header is broken");
  require<Unsupported>(features.has_animation == 0, "animated WebP files are not read");
  RgbImage image(features.height, features.width);
  const int row_size = 3 * features.width;
  require<CorruptImage>(WebPDecodeRGBInto(file.data(), file.size(), image.row(0),
                                          image.height() * row_size, row_size) != nullptr,
                        "the pixels are broken");
  return image;
}

}  // namespace conformance

#include "reference/ops/families.h"
#include "reference/ops/image/kernels.h"

namespace conformance {

void register_image_operators(Registry& registry) {
  registry.add("AffineGrid", {20}, affine_grid);
  registry.add("GridSample", {16, 20, 22}, grid_sample);
  registry.add("ImageDecoder", {20}, image_decoder);
  registry.add("MaxRoiPool", {1, 22}, max_roi_pool);
  registry.add("NonMaxSuppression", {10, 11}, non_max_suppression);
  registry.add("Resize", {10, 11, 13, 18, 19}, resize);
  registry.add("RoiAlign", {10, 16, 22}, roi_align);
  registry.add("Upsample", {1, 7, 9, 10}, resize);
}

}  // namespace conformance

#include <utility>

#include "reference/numeric/arithmetic.h"
#include "reference/ops/image/kernels.h"
#include "reference/ops/tensor/indexing.h"

namespace conformance {
namespace {

// The centre of a pixel on an axis that runs from -1 to 1.
Real normalized_position(int64_t position, int64_t length, bool aligns_corners,
                         Precision precision) {
  // Both -1 and 1 are then the centre of the one pixel, and ONNX's function body divides by 0.
  if (aligns_corners && length == 1) return {0, kUndefined, precision};
  const auto i = static_cast<double>(position);
  const auto n = static_cast<double>(length);
  const double value = aligns_corners ? 2 * i / (n - 1) - 1 : (2 * i + 1) / n - 1;
  // ONNX's function body divides for a step, then adds it once for each pixel.
  constexpr double kRoundingsOfStep = 12;
  return {value, (kRoundingsOfStep + i) * unit_roundoff(precision), precision};
}

}  // namespace

Outputs affine_grid(const Call& call) {
  const Tensor& theta = call.tensor(0);
  const Shape size = list_input(call, 1, "size");
  require(size.size() == 4 || size.size() == 5,
          "size must be [N, C, H, W] or [N, C, D, H, W], not {}", size);
  const Shape image(size.begin() + 2, size.end());
  const int64_t rank = std::ssize(image);
  const Shape matrices{size[0], rank, rank + 1};
  require(theta.shape() == matrices, "theta must have shape {}, not {}", matrices, theta.shape());
  const bool aligns_corners = call.flag("align_corners");

  Shape shape = size;
  shape.erase(shape.begin() + 1);
  shape.push_back(rank);
  TensorBuilder grid(theta.dtype(), shape);
  Index index(shape.size());
  for (int64_t i = 0; i < grid.size(); ++i, next_index(index, shape)) {
    const int64_t row = (index.front() * rank + index.back()) * (rank + 1);
    Sum sum(call.precision());
    for (int64_t column = 0; column < rank; ++column) {
      const int64_t axis = rank - column;  // x, the innermost, comes first
      sum.add(theta.real(row + column) *
              normalized_position(index[axis], shape[axis], aligns_corners, call.precision()));
    }
    sum.add(theta.real(row + rank));
    grid.set(i, sum.total());
  }
  return {std::move(grid).finish()};
}

}  // namespace conformance

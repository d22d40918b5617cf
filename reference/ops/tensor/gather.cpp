#include <utility>

#include "reference/geometry/axes.h"
#include "reference/ops/tensor/indexing.h"
#include "reference/ops/tensor/kernels.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {

Outputs compress(const Call& call) {
  const Tensor& x = call.tracked(0);
  const Tensor& condition = call.parameter(1);
  require(x.rank() >= 1, "the input must have a rank of at least 1");
  require(condition.rank() == 1, "condition must be 1-D, but has shape {}", condition.shape());
  std::vector<int64_t> kept;
  for (int64_t i = 0; i < condition.size(); ++i) {
    if (condition.integer(i) != 0) kept.push_back(i);
  }
  if (call.has("axis")) return {take_along(x, call.integer("axis"), kept)};
  return {take_along(x.reshaped({x.size()}), 0, kept)};
}

Outputs gather(const Call& call) {
  const Tensor& data = call.tracked(0);
  const Tensor& indices = call.parameter(1);
  const int64_t axis = normalize_axis(call.integer("axis"), data.rank());
  std::vector<int64_t> positions = indices.integers();
  for (int64_t& position : positions) position = wrap_index(position, data.dim(axis));

  Shape shape = data.shape();
  shape.insert(shape.erase(shape.begin() + axis), indices.shape().begin(), indices.shape().end());
  return {take_along(data, axis, positions).reshaped(std::move(shape))};
}

Outputs gather_elements(const Call& call) {
  const Tensor& data = call.tracked(0);
  const Tensor& indices = call.parameter(1);
  const std::vector<int64_t> offsets = element_offsets(data.shape(), indices, call.integer("axis"));
  return {take_along(data.reshaped({data.size()}), 0, offsets).reshaped(indices.shape())};
}

Outputs gather_nd(const Call& call) {
  const Tensor& data = call.tracked(0);
  const Tensor& indices = call.parameter(1);
  const int64_t batch_dims = call.integer_or("batch_dims", 0);
  TensorBuilder y(data.dtype(), shape_of_slices(data.shape(), indices, batch_dims));
  require(indices.dim(-1) >= 1, "index tuples must not be empty");

  const IndexedSlices slices = indexed_slices(data.shape(), indices, batch_dims);
  for (int64_t i = 0; i < std::ssize(slices.offsets); ++i) {
    y.copy(i * slices.size, data, slices.offsets[i], slices.size);
  }
  return {std::move(y).finish()};
}

}  // namespace conformance

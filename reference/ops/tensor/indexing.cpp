#include "reference/ops/tensor/indexing.h"

#include <algorithm>

#include "reference/geometry/axes.h"

namespace conformance {

std::optional<int64_t> whole_number(const Tensor& tensor, int64_t offset) {
  if (is_float(tensor.dtype())) {
    const double value = tensor.number(offset);
    if (!(value >= -0x1p63 && value < 0x1p63)) return std::nullopt;
    return static_cast<int64_t>(value);
  }
  const int64_t value = tensor.integer(offset);
  if (value < 0 && is_unsigned(tensor.dtype())) return std::nullopt;
  return value;
}

std::vector<int64_t> list_input(const Call& call, int64_t index, std::string_view name) {
  const Tensor& list = call.parameter(index);
  require(list.rank() <= 1, "{} must be 1-D, but has shape {}", name, list.shape());
  std::vector<int64_t> values(list.size());
  for (int64_t i = 0; i < list.size(); ++i) {
    const std::optional<int64_t> value = whole_number(list, i);
    require(value.has_value(), "{} must be within the range of int64", name);
    values[i] = *value;
  }
  return values;
}

std::vector<int64_t> list_argument(const Call& call, std::string_view name, int64_t index,
                                   int input_since) {
  return call.version() < input_since ? call.integers(name) : list_input(call, index, name);
}

int64_t wrap_index(int64_t index, int64_t length) {
  require(-length <= index && index < length, "index {} is out of bounds for length {}", index,
          length);
  return index < 0 ? index + length : index;
}

std::vector<int64_t> element_offsets(const Shape& data, const Tensor& indices, int64_t axis) {
  const int64_t rank = std::ssize(data);
  require(indices.rank() == rank, "indices must have the rank of data, {}, not {}", rank,
          indices.rank());
  axis = normalize_axis(axis, rank);
  for (int64_t other = 0; other < rank; ++other) {
    require(other == axis || indices.dim(other) <= data[other],
            "indices of shape {} reach outside data of shape {} along axis {}", indices.shape(),
            data, other);
  }

  const int64_t stride = strides_of(data)[axis];
  std::vector<int64_t> offsets(indices.size());
  Index index(rank);
  for (int64_t i = 0; i < indices.size(); ++i) {
    const int64_t position = wrap_index(indices.integer(i), data[axis]);
    offsets[i] = offset_of(index, data) + (position - index[axis]) * stride;
    next_index(index, indices.shape());
  }
  return offsets;
}

Shape shape_of_slices(const Shape& data, const Tensor& indices, int64_t batch_dims) {
  const int64_t rank = std::ssize(data);
  require(rank >= 1 && indices.rank() >= 1, "data and indices must have a rank of at least 1");
  require(0 <= batch_dims && batch_dims < std::min(rank, indices.rank()),
          "batch_dims must be below the ranks of data and indices, not {}", batch_dims);
  require(std::equal(data.begin(), data.begin() + batch_dims, indices.shape().begin()),
          "data and indices must have the same batch dimensions, but have shapes {} and {}", data,
          indices.shape());
  const int64_t depth = indices.dim(-1);
  require(depth <= rank - batch_dims, "index tuples of length {} are too long for data of shape {}",
          depth, data);
  Shape shape(indices.shape().begin(), indices.shape().end() - 1);
  shape.insert(shape.end(), data.begin() + batch_dims + depth, data.end());
  return shape;
}

IndexedSlices indexed_slices(const Shape& data, const Tensor& indices, int64_t batch_dims) {
  const int64_t depth = indices.dim(-1);
  IndexedSlices slices{.size = element_count(data, batch_dims + depth, std::ssize(data))};
  if (depth == 0 && slices.size == 0) return slices;
  const int64_t tuples = element_count(indices.shape(), 0, indices.rank() - 1);
  const int64_t tuples_per_batch = element_count(indices.shape(), batch_dims, indices.rank() - 1);
  for (int64_t tuple = 0; tuple < tuples; ++tuple) {
    int64_t offset = tuple / tuples_per_batch;
    for (int64_t i = 0; i < depth; ++i) {
      const int64_t length = data[batch_dims + i];
      offset = offset * length + wrap_index(indices.integer(tuple * depth + i), length);
    }
    slices.offsets.push_back(offset * slices.size);
  }
  return slices;
}

}  // namespace conformance

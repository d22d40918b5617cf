#pragma once

#include <cstdint>
#include <vector>

#include "reference/core/tensor.h"

// Rearrangements of tensors of any type. They carry error bounds, take negative axes, and throw
// InvalidModel for arguments that do not fit.
namespace conformance {

// Joins one or more tensors along an axis that they have.
Tensor concatenate(const std::vector<Tensor>& parts, int64_t axis);

// Joins one or more tensors of one shape along a new axis, counted in the result.
Tensor stack(const std::vector<Tensor>& parts, int64_t axis);

// Positions [begin, end) of an axis.
Tensor slice_along(const Tensor& x, int64_t axis, int64_t begin, int64_t end);

// One position of an axis, which is dropped.
Tensor element_along(const Tensor& x, int64_t axis, int64_t position);

// The given positions of an axis, in their order.
Tensor take_along(const Tensor& x, int64_t axis, const std::vector<int64_t>& positions);

// Consecutive pieces of an axis, whose lengths must add up to its own.
std::vector<Tensor> split_along(const Tensor& x, int64_t axis, const std::vector<int64_t>& lengths);

// Axis i of the result is axis order[i] of x.
Tensor transpose(const Tensor& x, const std::vector<int64_t>& order);

// x stretched to a shape that it broadcasts to.
Tensor broadcast_to(const Tensor& x, const Shape& shape);

// The result's element at an index is the one of x at first + the sum of index[i] * steps[i].
Tensor strided_copy(const Tensor& x, const Shape& shape, int64_t first,
                    const std::vector<int64_t>& steps);

}  // namespace conformance

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace conformance {

using Shape = std::vector<int64_t>;
using Index = std::vector<int64_t>;

// Throws InvalidModel for a negative dimension, LimitExceeded if the product overflows.
int64_t element_count(std::span<const int64_t> shape);

// The product of the dimensions in [begin, end).
int64_t element_count(const Shape& shape, int64_t begin, int64_t end);

// Row-major, in elements.
std::vector<int64_t> strides_of(const Shape& shape);

int64_t offset_of(const Index& index, const Shape& shape);
Index index_of(int64_t offset, const Shape& shape);

// Steps to the next index in row-major order. After the last it returns to zeros, and false.
bool next_index(Index& index, const Shape& shape);

}  // namespace conformance

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "reference/ops/kernel.h"

// Reads the inputs that hold lengths, axes and indices.
namespace conformance {

// An element as a cast to int64 gives it. None for NaN and for numbers that int64 cannot hold.
std::optional<int64_t> whole_number(const Tensor& tensor, int64_t offset);

// A 1-D input. A scalar counts as a list of one, as in ONNX's own function bodies.
std::vector<int64_t> list_input(const Call& call, int64_t index, std::string_view name);

// A list that was an attribute until version `input_since` made it an input.
std::vector<int64_t> list_argument(const Call& call, std::string_view name, int64_t index,
                                   int input_since);

// Maps an index in [-length, length) to [0, length). Throws InvalidModel for any other.
int64_t wrap_index(int64_t index, int64_t length);

// The offset in `data` that each element of `indices` names: its own index, with its value put in
// the place of `axis`.
std::vector<int64_t> element_offsets(const Shape& data, const Tensor& indices, int64_t axis);

// The tuples along the last axis of `indices` name slices of `data`. This checks the shapes, and
// gives that of all the slices together.
Shape shape_of_slices(const Shape& data, const Tensor& indices, int64_t batch_dims);

struct IndexedSlices {
  std::vector<int64_t> offsets;  // where each starts
  int64_t size;                  // of one
};

// Takes arguments that shape_of_slices has accepted.
IndexedSlices indexed_slices(const Shape& data, const Tensor& indices, int64_t batch_dims);

}  // namespace conformance

#include <algorithm>

#include "reference/core/limits.h"
#include "reference/geometry/axes.h"
#include "reference/ops/control/control.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

// Maps a position in [-count, last] to [0, last].
int64_t position_in(int64_t position, int64_t count, int64_t last) {
  require(-count <= position && position <= last,
          "position {} is out of range for a sequence of {}", position, count);
  return position < 0 ? position + count : position;
}

std::vector<int64_t> split_lengths(const Call& call, int64_t length) {
  if (call.has_input(1) && call.parameter(1).rank() > 0) {
    require(call.parameter(1).rank() == 1, "split must be a scalar or have rank 1");
    return call.input_integers(1);
  }
  const int64_t chunk = call.has_input(1) ? call.input_integer(1) : 1;
  require(chunk > 0, "a scalar split must be positive, not {}", chunk);
  constexpr int64_t kBytesPerTensor = 256;
  require_within("tensor_bytes", length / chunk <= limits().tensor_bytes / kBytesPerTensor,
                 "a sequence of {} is above the limit", length / chunk);
  std::vector<int64_t> lengths(length / chunk, chunk);
  if (length % chunk != 0) lengths.push_back(length % chunk);
  return lengths;
}

}  // namespace

Outputs make_optional(const Call& call) {
  if (call.has_input(0)) return {Value::optional(call.value(0))};
  require(call.has("type") && call.attribute("type").type.kind != ValueKind::None,
          "either the input or the attribute 'type' is required");
  return {Value::empty_optional(call.attribute("type").type)};
}

Outputs optional_get_element(const Call& call) {
  const Value& input = call.value(0);
  if (input.kind() != ValueKind::Optional) return {input};
  require(!input.items().empty(), "the optional has no element");
  return {input.items()[0]};
}

Outputs optional_has_element(const Call& call) {
  const bool has_element = call.has_input(0) && (call.value(0).kind() != ValueKind::Optional ||
                                                 !call.value(0).items().empty());
  return {Tensor::of_integers(DType::Bool, {}, {has_element ? 1 : 0})};
}

Outputs sequence_at(const Call& call) {
  const Values& items = call.value(0).items();
  return {items[position_in(call.input_integer(1), std::ssize(items), std::ssize(items) - 1)]};
}

Outputs sequence_construct(const Call& call) {
  require(std::ranges::none_of(call.values(), &Value::is_none), "no input may be left out");
  return {Value::sequence(call.value(0).type(), call.values())};
}

Outputs sequence_empty(const Call& call) {
  const DType dtype = call.has("dtype") ? call.dtype("dtype") : DType::Float32;
  return {Value::sequence(Type::of_tensor(dtype), {})};
}

Outputs sequence_erase(const Call& call) {
  Values items = call.value(0).items();
  const int64_t position = call.has_input(1) ? call.input_integer(1) : -1;
  items.erase(items.begin() + position_in(position, std::ssize(items), std::ssize(items) - 1));
  return {Value::sequence(call.value(0).element_type(), std::move(items))};
}

Outputs sequence_insert(const Call& call) {
  const Type& type = call.value(0).element_type();
  require(call.tracked(1).dtype() == type.dtype, "a sequence of {} cannot hold {}", describe(type),
          describe(call.tracked(1)));
  Values items = call.value(0).items();
  const int64_t count = std::ssize(items);
  const int64_t position = call.has_input(2) ? call.input_integer(2) : count;
  items.insert(items.begin() + position_in(position, count, count), call.value(1));
  return {Value::sequence(type, std::move(items))};
}

Outputs sequence_length(const Call& call) {
  return {Tensor::of_integers(DType::Int64, {}, {std::ssize(call.value(0).items())})};
}

Outputs concat_from_sequence(const Call& call) {
  std::vector<Tensor> parts = mapped(call.value(0).items(), &Value::tensor);
  require(!parts.empty(), "the sequence must not be empty");
  const int64_t axis = call.integer("axis");
  return {call.flag("new_axis") ? stack(parts, axis) : concatenate(parts, axis)};
}

Outputs split_to_sequence(const Call& call) {
  const Tensor& x = call.tracked(0);
  const int64_t axis = normalize_axis(call.integer("axis"), x.rank());
  const bool drops_axis = !call.has_input(1) && !call.flag("keepdims");
  Values items;
  for (const Tensor& part : split_along(x, axis, split_lengths(call, x.dim(axis)))) {
    items.emplace_back(drops_axis ? element_along(part, axis, 0) : part);
  }
  return {Value::sequence(Type::of_tensor(x.dtype()), std::move(items))};
}

}  // namespace conformance

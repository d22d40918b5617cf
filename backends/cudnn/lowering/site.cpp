#include "backends/cudnn/lowering/site.h"

#include <algorithm>

namespace conformance::cudnn {
namespace {

void check_size(const Shape& shape) {
  const int64_t size = element_count(shape);
  require<Unsupported>(size > 0, "cuDNN takes no empty tensor, such as {}", shape);
  require<Unsupported>(size <= INT32_MAX, "cuDNN takes fewer than 2^31 elements, not {}", shape);
}

}  // namespace

const View& Site::any_input(size_t index) const {
  require(has_input(index), "input {} is missing", index);
  return *inputs_[index];
}

const View& Site::input(size_t index) const {
  const View& view = any_input(index);
  require<Unsupported>(is_float(view.dtype) && element_size(view.dtype) > 1,
                       "cuDNN computes this in float16, bfloat16, float and double, not in {}",
                       name_of(view.dtype));
  check_size(view.shape);
  return view;
}

Shape Site::integers_from(size_t index, std::string_view attribute) const {
  if (!has_input(index)) return integers(attribute);
  const std::optional<Tensor>& contents = program_.buffers[any_input(index).buffer].contents;
  require(contents && is_integer(contents->dtype()), "input {} must hold integers", index);
  return contents->integers();
}

bool Site::wants_more_outputs() const {
  return std::ranges::count_if(node_.outputs, [](auto& name) { return !name.empty(); }) > 1;
}

int64_t Site::integer(std::string_view name, int64_t fallback) const {
  const Shape values = integers(name);
  return values.empty() ? fallback : values.front();
}

double Site::number(std::string_view name, double fallback) const {
  const Attribute* attribute = node_.attribute(name);
  return attribute == nullptr || attribute->numbers.empty() ? fallback : attribute->numbers.front();
}

Shape Site::integers(std::string_view name) const {
  const Attribute* attribute = node_.attribute(name);
  return attribute == nullptr ? Shape{} : attribute->integers;
}

std::string Site::text(std::string_view name, std::string_view fallback) const {
  const Attribute* attribute = node_.attribute(name);
  const bool is_set = attribute != nullptr && !attribute->strings.empty();
  return is_set ? attribute->strings.front() : std::string(fallback);
}

View Site::constant(Tensor tensor) {
  View view{program_.buffers.size(), tensor.dtype(), tensor.shape()};
  program_.buffers.push_back(
      {fmt::format("constant {}", view.buffer), view.dtype, view.shape, std::move(tensor)});
  return view;
}

View Site::filled(DType dtype, const Shape& shape, double value) {
  check_size(shape);
  TensorBuilder builder(dtype, shape);
  builder.fill(Tensor::of_numbers(dtype, {}, {value}), 0);
  return constant(std::move(builder).finish());
}

View Site::emit(Operation operation, std::vector<View> inputs, const Shape& shape,
                std::optional<DType> dtype) {
  check_size(shape);
  View output{program_.buffers.size(), dtype.value_or(inputs.at(0).dtype), shape};
  program_.buffers.push_back({fmt::format("temporary {}", output.buffer), output.dtype, shape});
  program_.steps.push_back({describe(node_), std::move(operation), std::move(inputs), output});
  return output;
}

int64_t resolve_axis(int64_t axis, int64_t rank) {
  require(-rank <= axis && axis < rank, "axis {} is out of range for rank {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

}  // namespace conformance::cudnn

#include <algorithm>

#include "backends/cudnn/lowering/operators.h"

namespace conformance::cudnn {
namespace {

std::vector<bool> marked(const Shape& axes, int64_t rank) {
  std::vector<bool> is_marked(rank);
  for (const int64_t axis : axes) is_marked[resolve_axis(axis, rank)] = true;
  return is_marked;
}

View reshaped(const View& x, const Shape& shape) {
  require(element_count(shape) == element_count(x.shape), "{} cannot become {}", x.shape, shape);
  return x.as(shape);
}

}  // namespace

View lower_constant(Site& site) {
  require(site.node().attributes.size() == 1, "Constant must have one attribute");
  const Attribute& value = site.node().attributes.front();
  if (!value.tensors.empty()) return site.constant(value.tensors.front());
  require<Unsupported>(!value.name.starts_with("value_string"), "cuDNN takes no strings");
  const int64_t count = std::ssize(value.integers) + std::ssize(value.numbers);
  const Shape shape = value.name.ends_with('s') ? Shape{count} : Shape{};
  return site.constant(value.name.starts_with("value_int")
                           ? Tensor::of_integers(DType::Int64, shape, value.integers)
                           : Tensor::of_numbers(DType::Float32, shape, value.numbers));
}

View lower_identity(Site& site) { return site.any_input(0); }

View lower_reshape(Site& site) {
  const View& x = site.any_input(0);
  Shape shape = site.integers_from(1, "shape");
  for (size_t i = 0; i < std::min(shape.size(), x.shape.size()); ++i) {
    if (shape[i] == 0 && site.integer("allowzero") == 0) shape[i] = x.shape[i];
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = element_count(x.shape) / std::max<int64_t>(element_count(shape), 1);
  }
  return reshaped(x, shape);
}

View lower_flatten(Site& site) {
  const View& x = site.any_input(0);
  const int64_t stated = site.integer("axis");
  const int64_t axis = stated == x.rank() ? stated : resolve_axis(stated, x.rank());
  return x.as({element_count(x.shape, 0, axis), element_count(x.shape, axis, x.rank())});
}

View lower_squeeze(Site& site) {
  const View& x = site.any_input(0);
  const Shape axes = site.integers_from(1, "axes");
  const std::vector<bool> is_listed = marked(axes, x.rank());
  const bool drops_all_ones = axes.empty() && !site.has_input(1);
  Shape shape;
  for (int64_t i = 0; i < x.rank(); ++i) {
    if (drops_all_ones ? x.shape[i] != 1 : !is_listed[i]) shape.push_back(x.shape[i]);
  }
  return reshaped(x, shape);
}

View lower_unsqueeze(Site& site) {
  const View& x = site.any_input(0);
  const Shape axes = site.integers_from(1, "axes");
  const std::vector<bool> is_new = marked(axes, x.rank() + std::ssize(axes));
  require(std::ranges::count(is_new, true) == std::ssize(axes), "axes {} repeats an axis", axes);
  Shape shape;
  auto next = x.shape.begin();
  for (const bool inserted : is_new) shape.push_back(inserted ? 1 : *next++);
  return x.as(shape);
}

}  // namespace conformance::cudnn

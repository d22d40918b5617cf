#include <algorithm>
#include <cmath>
#include <compare>
#include <utility>

#include "reference/geometry/axes.h"
#include "reference/ops/tensor/kernels.h"
#include "reference/ops/tensor/movement.h"

namespace conformance {
namespace {

constexpr Ambiguity kDistinctNans{"unique_nan", "Unique counts every NaN as a value of its own",
                                  true};

// `parts` is a tensor's components(), with `width` of them to an element.
bool is_non_zero(const Call& call, const Tensor& parts, int64_t width, int64_t offset) {
  if (parts.dtype() == DType::String) {
    if (parts.error(offset) != 0) call.mark_unbounded();
    return !parts.string(offset).empty();
  }
  bool result = false;
  for (int64_t i = offset * width; i < (offset + 1) * width; ++i) {
    const Real part = parts.real(i);
    if (part.error != 0 && !(std::abs(part.value) > part.error)) call.mark_unbounded();
    result = result || part.value != 0;
  }
  return result;
}

// NaNs are equal, and come last, as in NumPy.
std::weak_ordering compare_elements(const Tensor& x, int64_t a, int64_t b) {
  if (x.dtype() == DType::String) return x.string(a) <=> x.string(b);
  if (x.dtype() == DType::UInt64) return x.bits(a) <=> x.bits(b);
  if (!is_float(x.dtype())) return x.integer(a) <=> x.integer(b);
  const double left = x.number(a);
  const double right = x.number(b);
  if (left < right) return std::weak_ordering::less;
  if (left > right) return std::weak_ordering::greater;
  return std::isnan(left) <=> std::isnan(right);
}

// The subtensors along one axis, each read in row-major order.
struct Subtensors {
  Tensor x;
  AxisView view;

  std::weak_ordering compare(int64_t a, int64_t b) const {
    for (int64_t lane = 0; lane < view.lane_count(); ++lane) {
      const auto order = compare_elements(x, view.offset(lane, a), view.offset(lane, b));
      if (std::is_neq(order)) return order;
    }
    return std::weak_ordering::equivalent;
  }

  bool holds_nan(int64_t position) const {
    for (int64_t lane = 0; is_float(x.dtype()) && lane < view.lane_count(); ++lane) {
      if (std::isnan(x.number(view.offset(lane, position)))) return true;
    }
    return false;
  }
};

// The positions of equal subtensors, in ascending order of value and then of position.
std::vector<std::vector<int64_t>> equal_groups(const Call& call, const Subtensors& all) {
  std::vector<int64_t> order = consecutive(0, all.view.length);
  std::ranges::stable_sort(order,
                           [&](int64_t a, int64_t b) { return std::is_lt(all.compare(a, b)); });
  std::vector<std::vector<int64_t>> groups;
  for (const int64_t position : order) {
    if (groups.empty() || std::is_neq(all.compare(groups.back()[0], position)) ||
        (all.holds_nan(position) && call.takes_other_reading(kDistinctNans))) {
      groups.emplace_back();
    }
    groups.back().push_back(position);
  }
  return groups;
}

}  // namespace

Outputs non_zero(const Call& call) {
  const Tensor& x = call.tracked(0);
  const Tensor parts = x.components();
  std::vector<int64_t> offsets;
  for (int64_t i = 0; i < x.size(); ++i) {
    if (is_non_zero(call, parts, is_complex(x.dtype()) ? 2 : 1, i)) offsets.push_back(i);
  }

  const int64_t count = std::ssize(offsets);
  const std::vector<int64_t> strides = strides_of(x.shape());
  TensorBuilder y(DType::Int64, {x.rank(), count});
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    for (int64_t i = 0; i < count; ++i) {
      y.set_integer(axis * count + i, offsets[i] / strides[axis] % x.dim(axis));
    }
  }
  return {std::move(y).finish()};
}

Outputs unique(const Call& call) {
  const Tensor& input = call.parameter(0);
  const Tensor x = call.has("axis") ? input : input.reshaped({input.size()});
  const int64_t axis = normalize_axis(call.integer_or("axis", 0), x.rank());
  const int64_t sorted = call.integer("sorted");
  require(sorted == 0 || sorted == 1, "sorted must be 0 or 1, not {}", sorted);

  TensorBuilder inverse(DType::Int64, {x.dim(axis)});
  const Tensor parts = x.components();
  auto groups = equal_groups(call, {parts, view_along(parts.shape(), axis)});
  if (sorted == 0) std::ranges::sort(groups);
  std::vector<int64_t> firsts;
  std::vector<int64_t> counts;
  for (const std::vector<int64_t>& group : groups) {
    for (const int64_t position : group) inverse.set_integer(position, std::ssize(firsts));
    firsts.push_back(group[0]);
    counts.push_back(std::ssize(group));
  }
  const Shape shape{std::ssize(groups)};
  return {take_along(x, axis, firsts), Tensor::of_integers(DType::Int64, shape, firsts),
          std::move(inverse).finish(), Tensor::of_integers(DType::Int64, shape, counts)};
}

}  // namespace conformance

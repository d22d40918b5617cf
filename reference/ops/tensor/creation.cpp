#include <algorithm>
#include <cmath>
#include <utility>

#include "reference/geometry/axes.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/tensor/indexing.h"
#include "reference/ops/tensor/kernels.h"

namespace conformance {
namespace {

constexpr Ambiguity kRangeQuotient{"range_length_quotient",
                                   "Range divides by delta in double to count its elements", true};
constexpr Ambiguity kRangeDifference{
    "range_length_difference", "Range subtracts and divides in double to count its elements", true};

Tensor integer_range(DType dtype, int64_t start, int64_t limit, int64_t delta) {
  require(delta != 0, "delta must not be 0");
  const auto first = static_cast<uint64_t>(start);
  const auto step = static_cast<uint64_t>(delta);
  uint64_t count = 0;
  if (delta > 0 && limit > start) count = (static_cast<uint64_t>(limit) - first - 1) / step + 1;
  if (delta < 0 && limit < start) count = (first - static_cast<uint64_t>(limit) - 1) / -step + 1;
  require<LimitExceeded>(count <= INT64_MAX, "the range has over 2^63 elements");

  TensorBuilder y(dtype, {static_cast<int64_t>(count)});
  for (int64_t i = 0; i < y.size(); ++i) y.set_integer(i, static_cast<int64_t>(first + i * step));
  return std::move(y).finish();
}

// The type in which a Range of floats is computed.
DType range_arithmetic(const Call& call) {
  const DType dtype = call.tracked(0).dtype();
  if (info(dtype).bits > 16) return dtype;
  const DType stash = call.dtype("stash_type");
  require(is_float(stash) && info(stash).bits >= 16,
          "stash_type must be a floating type of at least 16 bits, not {}", name_of(stash));
  return stash;
}

int64_t range_length(const Call& call, DType arithmetic, double start, double limit, double delta) {
  require(delta != 0, "delta must not be 0");
  const auto count_of = [](double quotient) { return std::max(std::ceil(quotient), 0.0); };
  const double quotient = round_to(arithmetic, limit - start) / delta;
  const double own = count_of(round_to(arithmetic, quotient));
  require(!std::isnan(own), "the number of elements is NaN");
  const double wide_division = count_of(quotient);
  const double all_wide = count_of((limit - start) / delta);
  double count = own;
  if (wide_division != own && call.takes_other_reading(kRangeQuotient)) count = wide_division;
  if (all_wide != own && all_wide != wide_division && call.takes_other_reading(kRangeDifference)) {
    count = all_wide;
  }
  require<LimitExceeded>(count < 0x1p63, "the range has over 2^63 elements");
  return static_cast<int64_t>(count);
}

Tensor float_range(const Call& call) {
  const DType arithmetic = range_arithmetic(call);
  const Real start(call.input_number(0), 0, info(arithmetic).precision);
  const Real delta(call.input_number(2), 0, info(arithmetic).precision);
  TensorBuilder y(call.tracked(0).dtype(),
                  {range_length(call, arithmetic, start.value, call.input_number(1), delta.value)});
  // The text multiplies, and ONNX's function body adds delta again and again: both are right.
  Real running = start;
  for (int64_t i = 0; i < y.size(); ++i, running = running + delta) {
    Real value = start + delta * static_cast<double>(i);
    value.error = std::max(value.error, running.error + std::abs(running.value - value.value));
    y.set(i, value);
  }
  return std::move(y).finish();
}

}  // namespace

Outputs constant(const Call& call) {
  const std::vector<Attribute>& given = call.node().attributes;
  require(given.size() == 1, "exactly one attribute must give the value, not {}", given.size());
  const Attribute& value = given[0];
  if (value.name == "value" || value.name == "sparse_value") {
    return {call.tensor_attribute(value.name)};
  }
  const auto shape_for = [&](const auto& values) {
    return value.name.ends_with('s') ? Shape{std::ssize(values)} : Shape{};
  };
  if (value.name.starts_with("value_float")) {
    return {Tensor::of_numbers(DType::Float32, shape_for(value.numbers), value.numbers)};
  }
  if (value.name.starts_with("value_int")) {
    return {Tensor::of_integers(DType::Int64, shape_for(value.integers), value.integers)};
  }
  require(value.name.starts_with("value_string"), "there is no attribute '{}'", value.name);
  return {Tensor::of_strings(shape_for(value.strings), value.strings)};
}

Outputs constant_of_shape(const Call& call) {
  const Tensor value = call.has("value") ? call.tensor_attribute("value")
                                         : Tensor::of_numbers(DType::Float32, {}, {0});
  require(value.size() == 1, "value must hold one element, but has shape {}", value.shape());
  TensorBuilder y(value.dtype(), list_input(call, 0, "the shape"));
  y.fill(value, 0);
  return {std::move(y).finish()};
}

Outputs eye_like(const Call& call) {
  const Tensor& x = call.tracked(0);
  require(x.rank() == 2, "the input must be 2-D, but has shape {}", x.shape());
  const int64_t columns = x.dim(1);
  const int64_t k = std::clamp(call.integer("k"), -x.dim(0), columns);
  TensorBuilder y(call.has("dtype") ? call.dtype("dtype") : x.dtype(), x.shape());
  for (int64_t row = 0; row * columns < y.size(); ++row) {
    if (0 <= row + k && row + k < columns) y.set_integer(row * columns + row + k, 1);
  }
  return {std::move(y).finish()};
}

Outputs one_hot(const Call& call) {
  const Tensor& indices = call.parameter(0);
  const std::vector<int64_t> depths = list_input(call, 1, "depth");
  const Tensor& values = call.tracked(2);
  require(depths.size() == 1 && depths[0] >= 0, "depth must be one number of at least 0, not {}",
          depths);
  require(values.shape() == Shape{2}, "values must have shape [2], not {}", values.shape());
  const int64_t depth = depths[0];
  const int64_t lowest = call.version() >= 11 ? -depth : 0;
  const int64_t axis = normalize_axis(call.integer("axis"), indices.rank() + 1);
  Shape shape = indices.shape();
  shape.insert(shape.begin() + axis, depth);

  TensorBuilder y(values.dtype(), shape);
  y.fill(values, 0);
  const AxisView view = view_along(shape, axis);
  for (int64_t lane = 0; lane < indices.size(); ++lane) {
    const std::optional<int64_t> index = whole_number(indices, lane);
    if (index && lowest <= *index && *index < depth) {
      y.copy(view.offset(lane, wrap_index(*index, depth)), values, 1);
    } else if (!index && is_float(indices.dtype())) {  // the cast to int64 is undefined
      for (int64_t i = 0; i < depth; ++i) y.set_undefined(view.offset(lane, i));
    }
  }
  return {std::move(y).finish()};
}

Outputs range(const Call& call) {
  const DType dtype = call.tracked(0).dtype();
  if (is_float(dtype)) return {float_range(call)};
  return {
      integer_range(dtype, call.input_integer(0), call.input_integer(1), call.input_integer(2))};
}

}  // namespace conformance

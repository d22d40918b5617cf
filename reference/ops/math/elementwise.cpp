#include "reference/ops/math/elementwise.h"

namespace conformance {
namespace {

constexpr int64_t kElementCost = 32;

// Before opset 7 only B is stretched, and only on request. The text says that its axes of length
// 1 are not, but official cases rely on that.
Operands legacy_operands(const Call& call) {
  const Tensor& a = call.tracked(0);
  const Tensor& b = call.tracked(1);
  if (!call.flag("broadcast")) {
    require(a.shape() == b.shape(), "without broadcast=1 the shapes must be equal, not {} and {}",
            a.shape(), b.shape());
  }
  if (!call.flag("broadcast") || !call.has("axis") || b.size() == 1) return {a, b, a.shape()};
  const int64_t axis = call.integer("axis");
  return {a, aligned_at(b, axis < 0 ? axis + a.rank() : axis, a.rank()), a.shape()};
}

Operands operands_of(const Call& call) {
  if (call.has("broadcast")) return legacy_operands(call);
  const Tensor& a = call.tracked(0);
  const Tensor& b = call.tracked(1);
  return {a, b, broadcast_shapes(a.shape(), b.shape())};
}

DType or_type_of(DType dtype, const Tensor& input) {
  return dtype == DType::Undefined ? input.dtype() : dtype;
}

}  // namespace

Tensor build_elements(const Call& call, DType dtype, const Shape& shape,
                      const std::function<void(TensorBuilder&, int64_t)>& set) {
  TensorBuilder builder(dtype, shape);
  call.parallel_for(builder.size(), kElementCost, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) set(builder, i);
  });
  return std::move(builder).finish();
}

Operands::Operands(const Call& call) : Operands(operands_of(call)) {}

Operands::Operands(Tensor first, Tensor second, Shape result_shape)
    : a(std::move(first)),
      b(std::move(second)),
      shape(std::move(result_shape)),
      to_a(a.shape(), shape),
      to_b(b.shape(), shape) {}

Tensor aligned_at(const Tensor& tensor, int64_t axis, int64_t rank) {
  require(0 <= axis && axis <= rank - tensor.rank(), "shape {} does not fit at axis {} of rank {}",
          tensor.shape(), axis, rank);
  Shape shape = tensor.shape();
  shape.resize(rank - axis, 1);
  return tensor.reshaped(shape);
}

Outputs map_numbers(const Call& call, const UnaryRule& rule, DType dtype) {
  const Tensor& x = call.tracked(0);
  return {build_elements(call, or_type_of(dtype, x), x.shape(),
                         [&](TensorBuilder& y, int64_t i) { store(y, i, rule(number_at(x, i))); })};
}

Outputs map_reals(const Call& call, const std::function<Real(Real)>& rule) {
  const Tensor& x = call.tracked(0);
  return {build_elements(call, x.dtype(), x.shape(),
                         [&](TensorBuilder& y, int64_t i) { y.set(i, rule(x.real(i))); })};
}

Outputs map_pairs(const Call& call, const Operands& operands, const BinaryRule& rule, DType dtype) {
  const auto set = [&](TensorBuilder& y, int64_t i) {
    const Number a = number_at(operands.a, operands.to_a(i));
    const Number b = number_at(operands.b, operands.to_b(i));
    store(y, i, rule(a, b));
  };
  return {build_elements(call, or_type_of(dtype, operands.a), operands.shape, set)};
}

bool is_unbounded_throughout(const Tensor& x) {
  return x.has_errors() &&
         std::ranges::all_of(x.errors(), [](double error) { return error == kUnbounded; });
}

bool wants_plain_floats(const Call& call) {
  return !call.wants_bounds() && call.tracked(0).dtype() == DType::Float32;
}

}  // namespace conformance

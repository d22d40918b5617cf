#include "runner/noise/wider_bounds.h"

#include <algorithm>
#include <cmath>

#include "reference/node_traits.h"
#include "reference/reference.h"

namespace conformance {
namespace {

// TF32 keeps 10 bits of a float's mantissa, and the hardware may drop the rest unrounded.
constexpr double kTf32Epsilon = 0x1p-10;

// Infinities and NaN count as 0: they excuse nothing in the elements that they do not reach.
Tensor magnitudes(const Tensor& tensor) {
  std::vector<double> values = tensor.numbers();
  for (double& value : values) value = std::isfinite(value) ? std::abs(value) : 0;
  return Tensor::of_numbers(DType::Float64, tensor.shape(), values);
}

// For each output element, the sum of the magnitudes of its products.
Tensor product_magnitudes(const Call& call) {
  Node node = call.node();
  node.inputs = {"a", "b"};
  node.outputs = {"y"};
  Values inputs = {magnitudes(call.tracked(0)), magnitudes(call.tracked(1))};
  if (node.is("Gemm")) {
    node.inputs.emplace_back("c");
    inputs.emplace_back(Tensor::of_numbers(DType::Float64, {}, {0}));
    std::erase_if(node.attributes,
                  [](const Attribute& given) { return given.name == "broadcast"; });
    node.attributes.push_back({.name = "broadcast", .integers = {1}});
  }
  Model model{.graph = {.outputs = {{"y"}}, .nodes = {node}}, .opset = node.opset};
  for (const std::string& name : node.inputs) model.graph.inputs.push_back({name});
  const auto should_stop = [&call] { return call.check_cancelled(), false; };
  return run_reference(model, inputs, {.bounds = false, .should_stop = should_stop})
      .outputs[0]
      .tensor();
}

// A transform mixes a whole tile, so each element errs in proportion to the largest ones.
double transform_scale(const Call& call) {
  const Tensor x = magnitudes(call.tracked(0));
  const Tensor w = magnitudes(call.tracked(1));
  if (x.size() == 0 || w.size() == 0) return 0;
  const int64_t map_axis = traits_of(call.node()).windows == Windows::Convolution ? 0 : 1;
  const int64_t step = element_count(w.shape(), map_axis + 1, w.rank());
  std::vector<double> sums(w.dim(map_axis));
  for (int64_t i = 0; i < w.size(); ++i) sums[i / step % std::ssize(sums)] += w.number(i);
  return std::ranges::max(x.numbers()) * std::ranges::max(sums);
}

bool is_convolution(const Node& node) {
  return traits_of(node).is_dot_product && traits_of(node).windows != Windows::None;
}

bool rounds_to_tf32(const Call& call, const Arithmetic& arithmetic) {
  return arithmetic.tf32 && call.tracked(0).dtype() == DType::Float32;
}

}  // namespace

double transform_error(const Call& call, const Arithmetic& arithmetic) {
  if (arithmetic.transform_growth == 0 || !is_convolution(call.node())) return 0;
  const double roundoff =
      rounds_to_tf32(call, arithmetic) ? kTf32Epsilon : unit_roundoff(call.precision());
  return arithmetic.transform_growth * roundoff * transform_scale(call);
}

Outputs with_wider_bounds(const Call& call, Kernel kernel, const Arithmetic& arithmetic) {
  Outputs outputs = kernel(call);
  // The operators' bounds know only the model's types, so the noise alone decides for these.
  const auto is_narrowed = [&](const Value& value) {
    return value.any_tensor([&](const Tensor& x) {
      return arithmetic.values != nullptr && arithmetic.values->stands_in_for == x.dtype();
    });
  };

  if (may_draw_at_random(call.node()) || call.reads_a_draw()) return outputs;
  if (std::ranges::any_of(call.values(), is_narrowed) ||
      std::ranges::any_of(outputs, is_narrowed)) {
    call.mark_unbounded();
    return outputs;
  }
  const Summation summation = traits_of(call).summation;
  if (summation != Summation::Products && summation != Summation::Gated) return outputs;
  const bool rounds_operands = rounds_to_tf32(call, arithmetic);
  const Node& node = call.node();
  // Einsum may have any number of factors.
  if (!traits_of(node).is_dot_product || node.is("Einsum")) {
    if (rounds_operands) call.mark_unbounded();
    return outputs;
  }

  const Tensor y = outputs[0].tensor();
  const double spread = transform_error(call, arithmetic);
  const Tensor products = rounds_operands ? product_magnitudes(call) : Tensor();
  TensorBuilder wider(y);
  for (int64_t i = 0; i < y.size(); ++i) {
    // Each product has two shortened operands.
    const double shortening = rounds_operands ? 2 * kTf32Epsilon * std::abs(products.number(i)) : 0;
    wider.set_error(i, y.error(i) + shortening + spread);
  }
  return {std::move(wider).finish()};
}

}  // namespace conformance

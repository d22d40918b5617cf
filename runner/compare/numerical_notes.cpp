#include "runner/compare/numerical_notes.h"

#include <algorithm>
#include <cmath>

#include "reference/reference.h"

namespace conformance {
namespace {

// About four times the worst error seen in float32 runs of each algorithm.
constexpr int kSmallTransform = 32;
constexpr int kTile6x6 = 128;
constexpr int kTile13x13 = 1 << 17;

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
  if (node.op == "Gemm") {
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
  const int64_t map_axis = call.node().op == "Conv" ? 0 : 1;
  const int64_t step = element_count(w.shape(), map_axis + 1, w.rank());
  std::vector<double> sums(w.dim(map_axis));
  for (int64_t i = 0; i < w.size(); ++i) sums[i / step % std::ssize(sums)] += w.number(i);
  return std::ranges::max(x.numbers()) * std::ranges::max(sums);
}

Outputs with_wider_bounds(const Call& call, bool tf32, int growth) {
  const Node& node = call.node();
  Outputs outputs = builtin_registry().find(node.domain, node.op, node.version)(call);
  const Tensor y = outputs[0].tensor();
  if (!is_float(y.dtype())) return outputs;

  const bool rounds_operands = tf32 && y.dtype() == DType::Float32;
  const double roundoff = rounds_operands ? kTf32Epsilon : unit_roundoff(call.precision());
  const bool is_transformed = growth > 0 && node.op.starts_with("Conv");
  const double spread = is_transformed ? growth * roundoff * transform_scale(call) : 0;
  const Tensor products = rounds_operands ? product_magnitudes(call) : Tensor();

  TensorBuilder wider(y);
  for (int64_t i = 0; i < y.size(); ++i) {
    // Each product has two shortened operands.
    const double shortening = rounds_operands ? 2 * kTf32Epsilon * std::abs(products.number(i)) : 0;
    wider.set_error(i, y.error(i) + shortening + spread);
  }
  return {std::move(wider).finish()};
}

// A Kernel has no state, so each setting is a function of its own.
template <int kGrowth>
Kernel kernel_for(bool tf32) {
  if (tf32) return [](const Call& call) { return with_wider_bounds(call, true, kGrowth); };
  return [](const Call& call) { return with_wider_bounds(call, false, kGrowth); };
}

}  // namespace

NumericalNotes::NumericalNotes(const Strings& flags) {
  const auto has = [&](std::string_view note) { return std::ranges::count(flags, note) > 0; };
  tf32 = has("tf32");
  if (has("fft") || has("winograd") || has("winograd_tile_4x4")) transform_growth = kSmallTransform;
  if (has("winograd_tile_6x6")) transform_growth = kTile6x6;
  if (has("winograd_tile_13x13")) transform_growth = kTile13x13;
}

Registry NumericalNotes::registry() const {
  Kernel kernel = kernel_for<0>(tf32);
  if (transform_growth == kSmallTransform) kernel = kernel_for<kSmallTransform>(tf32);
  if (transform_growth == kTile6x6) kernel = kernel_for<kTile6x6>(tf32);
  if (transform_growth == kTile13x13) kernel = kernel_for<kTile13x13>(tf32);

  Registry wider = builtin_registry();
  for (const Registry::Entry& entry : builtin_registry().entries()) {
    const bool multiplies = entry.op == "Conv" || entry.op == "ConvTranspose" ||
                            entry.op == "Gemm" || entry.op == "MatMul";
    if (multiplies) wider.add(entry.domain, entry.op, {entry.version}, kernel);
  }
  return wider;
}

}  // namespace conformance

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "reference/onnx_io/text_format.h"
#include "reference/reference.h"

namespace conformance {
namespace {

Tensor run_graph(const std::string& graph, Values inputs, const RunOptions& options = {}) {
  const std::string text = "<ir_version: 10, opset_import: [\"\" : 22]>" + graph;
  const Model model = parse_model(parse_text_case(text).model_bytes);
  return run_reference(model, std::move(inputs), options).outputs[0].tensor();
}

// In double, where no later rounding hides a change in the order of a sum.
Tensor wave(const Shape& shape) {
  std::vector<double> values(element_count(shape));
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<double>(i * i));
  return Tensor::of_numbers(DType::Float64, shape, values);
}

void expect_same_bits(const std::string& graph, const Values& inputs) {
  const Tensor first = run_graph(graph, inputs);
  EXPECT_TRUE(first.has_errors());
  for (const bool bounds : {false, true}) {
    for (const int threads : {1, 3}) {
      const Tensor y = run_graph(graph, inputs, {.bounds = bounds, .threads = threads});
      EXPECT_TRUE(std::ranges::equal(y.bytes(), first.bytes())) << bounds << threads;
      if (bounds) {
        EXPECT_TRUE(std::ranges::equal(y.errors(), first.errors())) << threads;
      }
    }
  }
}

TEST(Product, ConvHasTheSameBitsForAnyThreadsAndBounds) {
  expect_same_bits(
      "g (double[] x, double[] w, double[] b) => (double[] y) {"
      " y = Conv <pads = [1, 1, 1, 1]> (x, w, b) }",
      {wave({2, 30, 17, 15}), wave({150, 30, 3, 3}), wave({150})});
}

TEST(Product, MatMulHasTheSameBitsForAnyThreadsAndBounds) {
  expect_same_bits("g (double[] a, double[] b) => (double[] y) { y = MatMul(a, b) }",
                   {wave({2, 150, 300}), wave({300, 230})});
}

TEST(BatchNormalization, HasTheSameBitsWithoutBoundsWhereTwoNansMeet) {
  const Tensor x =
      Tensor::of_numbers(DType::Float32, {3, 2}, {kUnbounded, 1, std::nan(""), 2, 0, 4});
  const Tensor p = Tensor::of_numbers(DType::Float32, {2}, {1, 3});
  expect_same_bits(
      "g (float[] x, float[] p) => (float[] y) {"
      " y, m, v = BatchNormalization <training_mode = 1> (x, p, p, p, p) }",
      {x, p});
}

TEST(Product, HasTheBitsOfAPlainLoopOnAnyCpu) {
  const Tensor a = wave({7, 600});
  const Tensor b = wave({600, 9});
  const Tensor y =
      run_graph("g (double[] a, double[] b) => (double[] y) { y = MatMul(a, b) }", {a, b});
  for (int64_t i = 0; i < y.size(); ++i) {
    double sum = 0;
    for (int64_t k = 0; k < 600; ++k) sum += a.number(i / 9 * 600 + k) * b.number(k * 9 + i % 9);
    EXPECT_EQ(y.number(i), sum);
  }
}

TEST(Product, KeepsUnboundedAndUndefinedElementsApart) {
  TensorBuilder a(Tensor::of_numbers(DType::Float32, {3, 2}, {1, 2, 3, 4, 5, 6}));
  a.set_error(0, kUnbounded);
  a.set_undefined(2);
  const Tensor y =
      run_graph("g (float[] a, float[] b) => (float[] y) { y = MatMul(a, b) }",
                {std::move(a).finish(), Tensor::of_numbers(DType::Float32, {2}, {0, 1})});
  EXPECT_EQ(y.error(0), kUnbounded);
  EXPECT_TRUE(std::isnan(y.error(1)));
  EXPECT_EQ(y.error(2), 0);
}

TEST(LayerNormalization, BoundExcludesAVarianceThatCancels) {
  const std::vector<double> x{30000, 30001, 30003, 30004, 29998, 30006, 29999, 30005};
  const Tensor y = run_graph(
      "g (float[] x, float[] s) => (float[] y) { y = LayerNormalization(x, s) }",
      {Tensor::of_numbers(DType::Float32, {8}, x), Tensor::of_numbers(DType::Float32, {1}, {1})});
  // Squares near 9e8 lie 64 apart in float32, so their difference is 0, 64 or further from 7.5.
  for (const double variance : {0.0, 64.0}) {
    EXPECT_GT(std::abs(y.number(5) - 4 / std::sqrt(variance + 1e-5)), 10 * y.error(5));
  }
}

}  // namespace
}  // namespace conformance

#include "reference/ops/nn/definitions.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "reference/onnx_io/text_format.h"
#include "reference/reference.h"

namespace conformance {
namespace {

class FastPath : public testing::TestWithParam<DType> {
 protected:
  int64_t between(int64_t low, int64_t high) { return low + random_() % (high - low + 1); }

  Shape lengths(int64_t count, int64_t low, int64_t high) {
    Shape shape(count);
    for (int64_t& length : shape) length = between(low, high);
    return shape;
  }

  // Now and then with an infinity, which tells a zero of padding from a missing term.
  Tensor tensor(Shape leading, const Shape& rest = {}) {
    leading.insert(leading.end(), rest.begin(), rest.end());
    std::vector<double> values(element_count(leading));
    for (double& value : values) value = std::sin(static_cast<double>(random_()));
    if (!values.empty() && between(0, 7) == 0) values[random_() % values.size()] = kUnbounded;
    return Tensor::of_numbers(GetParam(), leading, values);
  }

  std::string window_attributes(int64_t rank, int64_t groups) {
    const char* modes[] = {"SAME_UPPER", "SAME_LOWER", "VALID"};
    return fmt::format("group = {}, strides = {}, dilations = {}, {}", groups, lengths(rank, 1, 3),
                       lengths(rank, 1, 2),
                       between(0, 2) == 0 ? fmt::format("auto_pad = \"{}\"", modes[between(0, 2)])
                                          : fmt::format("pads = {}", lengths(2 * rank, 0, 2)));
  }

  static void expect_definition(std::string_view op, Kernel definition,
                                const std::string& attributes, const Values& inputs,
                                bool has_same_bounds = false) {
    const std::string names = inputs.size() == 3 ? "a, b, c" : "a, b";
    const std::string type = fmt::format("{}[] ", name_of(GetParam()));
    const std::string text = fmt::format(
        R"(<ir_version: 10, opset_import: ["" : 22]> g ({0}{1}) => ({0}y) {{ y = {2} {3} ({4}) }})",
        type, replace_all(names, ", ", ", " + type), op,
        attributes.empty() ? "" : "<" + attributes + ">", names);
    SCOPED_TRACE(fmt::format("{} on {} and {}", text, describe(inputs[0]), describe(inputs[1])));
    const Model model = parse_model(parse_text_case(text).model_bytes);
    Registry plain = builtin_registry();
    plain.add(op, {model.graph.nodes[0].version}, definition);

    const Tensor fast = run_reference(model, inputs, {.threads = 2}).outputs[0].tensor();
    const Tensor slow = interpret(plain, model, inputs, {}).outputs[0].tensor();
    ASSERT_EQ(fast.shape(), slow.shape());
    for (int64_t i = 0; i < fast.size(); ++i) {
      if (std::isnan(fast.number(i)) && std::isnan(slow.number(i))) continue;
      ASSERT_EQ(fast.number(i), slow.number(i)) << i;
      if (!has_same_bounds || !std::isfinite(slow.number(i))) continue;
      ASSERT_NEAR(fast.error(i), slow.error(i), 0.02 * slow.error(i)) << i;
    }
  }

 private:
  std::mt19937 random_{1};
};

TEST_P(FastPath, ConvHasTheValuesOfItsDefinition) {
  for (int trial = 0; trial < 150; ++trial) {
    const int64_t rank = between(1, 3), groups = between(1, 3), channels = between(1, 3);
    const int64_t maps = groups * between(1, 3);
    Values inputs = {tensor({between(0, 2), groups * channels}, lengths(rank, 5, 7)),
                     tensor({maps, channels}, lengths(rank, 1, 3))};
    if (between(0, 1) == 0) inputs.emplace_back(tensor({maps}));
    expect_definition("Conv", definitions::conv, window_attributes(rank, groups), inputs);
  }
}

TEST_P(FastPath, ConvTransposeHasTheValuesOfItsDefinition) {
  for (int trial = 0; trial < 150; ++trial) {
    const int64_t rank = between(1, 3), groups = between(1, 3), maps = between(1, 2);
    const int64_t channels = groups * between(1, 2);
    Values inputs = {tensor({between(0, 2), channels}, lengths(rank, 5, rank < 3 ? 7 : 5)),
                     tensor({channels, maps}, lengths(rank, 1, rank < 3 ? 3 : 2))};
    if (between(0, 1) == 0) inputs.emplace_back(tensor({groups * maps}));
    expect_definition("ConvTranspose", definitions::conv_transpose, window_attributes(rank, groups),
                      inputs);
  }
}

TEST_P(FastPath, MatMulHasTheValuesOfItsDefinition) {
  for (int trial = 0; trial < 200; ++trial) {
    const Shape batch = lengths(2, 1, 3);
    const auto leading = [&] {
      Shape shape(batch.begin() + between(0, 2), batch.end());
      for (int64_t& length : shape) length = between(0, 2) == 0 ? 1 : length;
      return shape;
    };
    const int64_t depth = between(0, 9);
    const Tensor a =
        between(0, 3) == 0 ? tensor({depth}) : tensor(leading(), {between(0, 9), depth});
    const Tensor b =
        between(0, 3) == 0 ? tensor({depth}) : tensor(leading(), {depth, between(0, 9)});
    expect_definition("MatMul", definitions::matmul, "", {a, b});
  }
}

// The fast path counts the roundings of a whole row at once, so its bounds are the definition's
// only where no term is missing or zero.
TEST_P(FastPath, HoldsAcrossTheEdgesOfItsBlocks) {
  expect_definition("MatMul", definitions::matmul, "", {tensor({150, 300}), tensor({300, 230})},
                    true);
  expect_definition("Conv", definitions::conv, "pads = [1, 1]",
                    {tensor({1, 2, 250}), tensor({150, 2, 3})});
  expect_definition("Conv", definitions::conv, "", {tensor({1, 110, 9}), tensor({7, 110, 3})},
                    true);
  expect_definition("ConvTranspose", definitions::conv_transpose, "strides = [2]",
                    {tensor({1, 2, 125}), tensor({2, 150, 3})});
}

INSTANTIATE_TEST_SUITE_P(Floats, FastPath, testing::Values(DType::Float32, DType::Float64));

}  // namespace
}  // namespace conformance

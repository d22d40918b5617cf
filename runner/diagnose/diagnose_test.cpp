#include "runner/diagnose/diagnose.h"

#include <gmock/gmock.h>

#include <cmath>

#include "reference/onnx_io/text_format.h"
#include "reference/reference.h"

namespace conformance {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Model model_of(const std::string& node, int opset = 22) {
  const std::string text = fmt::format(
      R"(<ir_version: 10, opset_import: ["" : {}]> g (float[] x) => (float[] y) {{ y = {} (x) }})",
      opset, node);
  return parse_model(parse_text_case(text).model_bytes);
}

Tensor wave(const Shape& shape) {
  std::vector<double> values(element_count(shape));
  for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(static_cast<double>(i * i + 1));
  return Tensor::of_numbers(DType::Float32, shape, values);
}

Tensor output_of(const Model& model, const Tensor& x) {
  return run_reference(model, {x}, {.bounds = false}).outputs[0].tensor();
}

std::vector<Diagnosis> causes(const Model& model, const Tensor& x, const Tensor& answer) {
  const Case test_case{.model = model, .data_sets = {{"set", {x}}}};
  Judge judge(test_case, "case", {});
  return diagnose(judge, {{answer}});
}

auto is_cause(const char* id) { return testing::Field(&Diagnosis::id, id); }

TEST(Diagnose, NamesTheDivisorThatCountsTheOverhang) {
  const Tensor x = Tensor::of_numbers(DType::Float32, {1, 1, 4, 4},
                                      {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16});
  const Model model =
      model_of("AveragePool <kernel_shape = [3, 3], strides = [2, 2], ceil_mode = 1>");
  EXPECT_THAT(causes(model, x, Tensor::of_numbers(DType::Float32, {1, 1, 2, 2}, {6, 5, 8, 6})),
              ElementsAre(is_cause("divisor_counts_overhang")));
}

TEST(Diagnose, NamesAnIgnoredAttributeAndItsValue) {
  const Tensor x = wave({40});
  const auto found = causes(model_of("Elu <alpha = 2.5>"), x, output_of(model_of("Elu"), x));
  ASSERT_THAT(found, ElementsAre(is_cause("attribute_changed")));
  EXPECT_EQ(found[0].attribute, "alpha");
  EXPECT_EQ(found[0].change, "default");
  EXPECT_EQ(found[0].as_if, Setting(1.0));
}

TEST(Diagnose, NamesTheNearestOpsetThatFits) {
  const Tensor x = wave({2, 3, 4});
  const auto found =
      causes(model_of("Softmax <axis = 1>"), x, output_of(model_of("Softmax <axis = 1>", 11), x));
  ASSERT_THAT(found, ElementsAre(is_cause("other_opset")));
  EXPECT_EQ(found[0].as_if, Setting(int64_t{11}));
}

TEST(Diagnose, NamesAnotherOrderOfAxes) {
  const Tensor x = wave({2, 3, 4});
  const Tensor stored = output_of(model_of("Transpose <perm = [0, 2, 1]>"), x).reshaped(x.shape());
  EXPECT_THAT(causes(model_of("Identity"), x, stored), ElementsAre(is_cause("layout_permuted")));
}

TEST(Diagnose, NamesABlockOfNanOnlyIfTheRestIsRight) {
  const Tensor x = wave({40});
  std::vector<double> answer = x.numbers();
  std::fill_n(answer.begin() + 8, 16, std::nan(""));
  const auto of_answer = [&] {
    return causes(model_of("Identity"), x, Tensor::of_numbers(x.dtype(), x.shape(), answer));
  };
  const auto found = of_answer();
  ASSERT_THAT(found, ElementsAre(is_cause("non_finite_block")));
  EXPECT_EQ(found[0].first, 8);
  EXPECT_EQ(found[0].count, 16);
  answer[0] += 1;
  EXPECT_THAT(of_answer(), IsEmpty());
}

TEST(Diagnose, NamesNothingThatOnlyNearlyFitsOrFitsByChance) {
  const Tensor x = wave({40});
  const Model model = model_of("Elu <alpha = 2.5>");
  EXPECT_THAT(causes(model, x, output_of(model, x)), IsEmpty());
  EXPECT_THAT(causes(model, x, TensorBuilder(x.dtype(), x.shape()).finish()), IsEmpty());
  std::vector<double> nearly = output_of(model_of("Elu"), x).numbers();
  nearly[7] += 0.01;
  EXPECT_THAT(causes(model, x, Tensor::of_numbers(x.dtype(), x.shape(), nearly)), IsEmpty());
}

}  // namespace
}  // namespace conformance

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>

#include "backends/protocol/numerical_notes.h"
#include "reference/onnx_io/text_format.h"
#include "runner/compare/judge.h"

namespace conformance {
namespace {

using Floats = std::vector<float>;

float to_tf32(float value) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & ~0x1FFFU);
}

// A convolution of 18 cells with 3 taps, computed in float32 by each algorithm.
class NotedEngine : public testing::Test {
 protected:
  static constexpr int kOutputs = 16;

  NotedEngine() {
    std::mt19937 random(1);
    for (float& value : x) value = static_cast<float>(random()) / 0x1p31F - 1;
    // Quiet cells beside loud ones are where a transform errs most.
    for (int i = 2; i < 5; ++i) x[i] *= 1e-4F;
  }

  static Tensor tensor(const Shape& shape, const Floats& values) {
    return Tensor::of_numbers(DType::Float32, shape, {values.begin(), values.end()});
  }

  Floats direct(float (*operand)(float)) const {
    Floats y(kOutputs);
    for (int i = 0; i < kOutputs * 3; ++i)
      y[i / 3] += operand(x[i / 3 + i % 3]) * operand(w[i % 3]);
    return y;
  }

  // F(4, 3) on the points 0, 1, -1, 2, -2 and infinity.
  Floats winograd() const {
    Floats y;
    for (int tile = 0; tile < kOutputs; tile += 4) {
      const float* d = &x[tile];
      const float m[] = {(4 * d[0] - 5 * d[2] + d[4]) * (w[0] / 4),
                         (-4 * d[1] - 4 * d[2] + d[3] + d[4]) * (-(w[0] + w[1] + w[2]) / 6),
                         (4 * d[1] - 4 * d[2] - d[3] + d[4]) * (-(w[0] - w[1] + w[2]) / 6),
                         (-2 * d[1] - d[2] + 2 * d[3] + d[4]) * (w[0] / 24 + w[1] / 12 + w[2] / 6),
                         (2 * d[1] - d[2] - 2 * d[3] + d[4]) * (w[0] / 24 - w[1] / 12 + w[2] / 6),
                         (4 * d[1] - 5 * d[3] + d[5]) * w[2]};
      y.insert(y.end(), {m[0] + m[1] + m[2] + m[3] + m[4], m[1] - m[2] + 2 * (m[3] - m[4]),
                         m[1] + m[2] + 4 * (m[3] + m[4]), m[1] - m[2] + 8 * (m[3] - m[4]) + m[5]});
    }
    return y;
  }

  Floats fourier() const {
    const int n = std::ssize(x);
    const auto root = [n](int power) {
      return std::complex<float>(std::polar(1.0, 2 * std::numbers::pi * power / n));
    };
    Floats y(kOutputs);
    for (int k = 0; k < n; ++k) {
      std::complex<float> signal;
      std::complex<float> filter;
      for (int i = 0; i < n; ++i) signal += x[i] * root(-k * i);
      for (int i = 0; i < 3; ++i) filter += w[i] * root(k * i);
      for (int i = 0; i < kOutputs; ++i) y[i] += (signal * filter * root(k * i)).real() / n;
    }
    return y;
  }

  static Decision judge(const std::string& node, int opset, Values inputs, const Tensor& y,
                        const Strings& notes) {
    const std::string text = fmt::format(
        "<ir_version: 7, opset_import: [\"\" : {}]> g (float[] a, float[] b) => (float[] y) {{{}}}",
        opset, node);
    const Case test_case{.model = parse_model(parse_text_case(text).model_bytes),
                         .data_sets = {{"set", std::move(inputs)}}};
    const protocol::NumericalNotes noted(notes);
    const Comparison comparison =
        Judge(test_case, "case", {})
            .judge({{y}}, {}, {.tf32 = noted.tf32, .transform_growth = noted.transform_growth});
    Decision decision = decide(comparison.evidence);
    decision.flags = comparison.flags;
    return decision;
  }

  Decision judge(const Floats& y, const Strings& notes) const {
    return judge("y = Conv(a, b)", 22, {tensor({1, 1, 18}, x), tensor({1, 1, 3}, w)},
                 tensor({1, 1, kOutputs}, y), notes);
  }

  Floats x = Floats(kOutputs + 2);
  Floats w = {0.71F, -0.33F, 0.57F};
};

TEST_F(NotedEngine, PassesOnlyWithItsNote) {
  const std::pair<Floats, Strings> engines[] = {{direct(to_tf32), {"tf32"}},
                                                {winograd(), {"winograd", "winograd_tile_6x6"}},
                                                {fourier(), {"fft"}}};
  for (const auto& [y, notes] : engines) {
    SCOPED_TRACE(notes[0]);
    EXPECT_EQ(judge(y, {"tensor_core", "nondeterministic"}).status, Status::Mismatch);
    const Decision noted = judge(y, notes);
    EXPECT_EQ(noted.status, Status::Pass) << noted.message;
    EXPECT_THAT(noted.flags, testing::Contains("bound_widened"));
  }
}

TEST_F(NotedEngine, OneNoteDoesNotExcuseAnothersError) {
  EXPECT_EQ(judge(direct(to_tf32), {"fft", "winograd_tile_6x6"}).status, Status::Mismatch);
}

TEST_F(NotedEngine, AWrongResultNeverPasses) {
  const Floats right = direct([](float value) { return value; });
  EXPECT_TRUE(judge(right, {"tf32"}).flags.empty());
  for (const float wrong : {right[9] * 1.01F, right[9] - x[9] * w[0], NAN}) {
    Floats y = right;
    y[9] = wrong;
    for (const char* note : {"tf32", "fft", "winograd", "winograd_tile_6x6"}) {
      EXPECT_EQ(judge(y, {note}).status, Status::Mismatch) << note << " " << wrong;
    }
    EXPECT_NE(judge(y, {"tf32", "winograd_tile_13x13"}).status, Status::Pass);
  }
}

TEST_F(NotedEngine, Tf32ReachesMatrixProductsAndTheNodesAfterThem) {
  const Values inputs = {tensor({1, 1}, {1.0009F}), tensor({1, 1}, {1.0009F})};
  for (const char* nodes :
       {"p = MatMul(a, b) y = Relu(p)", "p = Gemm<beta = 0.0>(a, b, a) y = Relu(p)"}) {
    for (const int opset : {6, 13}) {
      EXPECT_EQ(judge(nodes, opset, inputs, tensor({1, 1}, {1}), {"tf32"}).status, Status::Pass);
      EXPECT_EQ(judge(nodes, opset, inputs, tensor({1, 1}, {1}), {"fft"}).status, Status::Mismatch);
    }
  }
}

}  // namespace
}  // namespace conformance

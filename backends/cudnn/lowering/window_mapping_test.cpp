#include "backends/cudnn/lowering/window_mapping.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "backends/cudnn/testing/host_model.h"
#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

using enum Resample::Mode;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(PoolingMapping, CeilModeBecomesPostPadding) {
  const PoolingMapping mapping =
      map_max_pool({4, 5}, {.kernel_shape = {3, 3}, .strides = {2, 2}, .ceil_mode = true});
  EXPECT_EQ(mapping.output, Shape({2, 2}));
  EXPECT_EQ(mapping.resample.windows, (Windows{{3, 3}, {2, 2}, {1, 1}, {0, 0}, {1, 0}}));
}

TEST(PoolingMapping, AWindowThatStartsInTheEndPaddingIsDropped) {
  const PoolingMapping mapping =
      map_max_pool({2}, {.kernel_shape = {1}, .strides = {2}, .pads = {0, 1}, .ceil_mode = true});
  EXPECT_EQ(mapping.output, Shape({1}));
  EXPECT_EQ(mapping.resample.windows.post_pads, Shape({0}));
}

TEST(PoolingMapping, EqualPadsThatCountUseCudnnsOwnMode) {
  const PoolingMapping mapping =
      map_average_pool({5}, {.kernel_shape = {3}, .pads = {1, 1}, .count_include_pad = true});
  EXPECT_EQ(mapping.resample.mode, AverageIncludingPads);
  EXPECT_TRUE(mapping.zeros_before.empty());
}

TEST(PoolingMapping, PadsThatCountBecomeZerosWhenAWindowOverhangs) {
  const PoolingMapping mapping = map_average_pool({4}, {.kernel_shape = {3},
                                                        .strides = {2},
                                                        .pads = {1, 1},
                                                        .ceil_mode = true,
                                                        .count_include_pad = true});
  EXPECT_EQ(mapping.zeros_before, Shape({1}));
  EXPECT_EQ(mapping.zeros_after, Shape({1}));
  EXPECT_EQ(mapping.resample.mode, AverageExcludingPads);
  EXPECT_EQ(mapping.resample.windows, (Windows{{3}, {2}, {1}, {0}, {1}}));
}

TEST(WindowMapping, SamePutsTheOddCellWhereItsNameSays) {
  EXPECT_EQ(map_conv({5}, {.kernel_shape = {4}, .auto_pad = "SAME_UPPER"}).windows,
            (Windows{{4}, {1}, {1}, {1}, {2}}));
  EXPECT_EQ(map_conv({5}, {.kernel_shape = {4}, .auto_pad = "SAME_LOWER"}).windows,
            (Windows{{4}, {1}, {1}, {2}, {1}}));
}

TEST(WindowMapping, OutputPaddingOnlyEnlargesTheOutput) {
  const WindowMapping mapping = map_conv_transpose(
      {3}, {.kernel_shape = {3}, .strides = {2}, .pads = {1, 1}, .output_padding = {1}});
  EXPECT_EQ(mapping.output, Shape({6}));
  EXPECT_EQ(mapping.windows, (Windows{{3}, {2}, {1}, {1}, {1}}));
}

TEST(WindowMapping, DeclinesWhatCudnnCannotExpress) {
  EXPECT_THAT([] { map_max_pool({9}, {.kernel_shape = {2}, .dilations = {2}}); },
              ThrowsMessage<Unsupported>(HasSubstr("no dilations")));
  EXPECT_THAT([] { map_conv({2, 2, 2, 2}, {}); },
              ThrowsMessage<Unsupported>(HasSubstr("3 spatial axes")));
  EXPECT_THAT(
      [] {
        map_average_pool({6}, {.kernel_shape = {1}, .strides = {3}, .auto_pad = "SAME_UPPER"});
      },
      ThrowsMessage<Unsupported>(HasSubstr("negative pad")));
  EXPECT_THAT([] { map_conv_transpose({3}, {.kernel_shape = {3}, .output_shape = {7}}); },
              ThrowsMessage<Unsupported>(HasSubstr("negative pad")));
  EXPECT_THROW(map_conv({4}, {.strides = {0}}), InvalidModel);
}

// Random attributes for an image of two axes, and the ONNX rule written from the spec.
class RandomWindows : public testing::Test {
 protected:
  int64_t draw(int64_t least, int64_t most) { return least + random_() % (most - least + 1); }
  Shape pair(int64_t least, int64_t most) { return {draw(least, most), draw(least, most)}; }

  Tensor image(const Shape& size) {
    std::vector<double> values(element_count(size));
    for (double& value : values) value = draw(-99, 99);
    return Tensor::of_numbers(DType::Float64, {1, 1, size[0], size[1]}, values);
  }

  void draw_problem() {
    x = image(pair(1, 8));
    a = {.kernel_shape = pair(1, 4), .strides = pair(1, 3), .pads = {0, 0, 0, 0}};
    for (int64_t& pad : a.pads) pad = draw(0, 1) * draw(0, 3);
    if (draw(0, 2) == 0) a.pads = {a.pads[0], a.pads[1], a.pads[0], a.pads[1]};
  }

  Shape length() const { return {x.dim(2), x.dim(3)}; }

  static Tensor run(Operation operation, const std::vector<Tensor>& inputs, const Shape& size) {
    return model_of_step(
        {"", std::move(operation), {}, {0, DType::Float64, {1, 1, size[0], size[1]}}}, inputs);
  }

  Shape pooled_size() const {
    Shape size(2);
    for (int i = 0; i < 2; ++i) {
      const double steps =
          static_cast<double>(length()[i] + a.pads[i] + a.pads[i + 2] - a.kernel_shape[i]) /
          a.strides[i];
      size[i] = std::max<int64_t>(0, (a.ceil_mode ? std::ceil(steps) : std::floor(steps)) + 1);
      if (a.ceil_mode && (size[i] - 1) * a.strides[i] >= length()[i] + a.pads[i]) --size[i];
    }
    return size;
  }

  double pooled(const Index& at, bool is_max) const {
    double sum = 0;
    double count = 0;
    double largest = -kUnbounded;
    Index tap = {0, 0};
    do {
      const int64_t row = at[0] * a.strides[0] + tap[0] - a.pads[0];
      const int64_t column = at[1] * a.strides[1] + tap[1] - a.pads[1];
      if (row >= 0 && row < x.dim(2) && column >= 0 && column < x.dim(3)) {
        sum += x.number(row * x.dim(3) + column);
        largest = std::max(largest, x.number(row * x.dim(3) + column));
        ++count;
      } else if (a.count_include_pad && row < x.dim(2) + a.pads[2] &&
                 column < x.dim(3) + a.pads[3]) {
        ++count;
      }
    } while (next_index(tap, a.kernel_shape));
    return is_max ? largest : sum / count;
  }

  std::vector<double> scattered(const Tensor& w, const Shape& size) const {
    std::vector<double> y(element_count(size));
    const Shape loops = {x.dim(2), x.dim(3), w.dim(2), w.dim(3)};
    Index i(4);
    do {
      const int64_t row = i[0] * a.strides[0] + i[2] * a.dilations[0] - a.pads[0];
      const int64_t column = i[1] * a.strides[1] + i[3] * a.dilations[1] - a.pads[1];
      if (row < 0 || row >= size[0] || column < 0 || column >= size[1]) continue;
      y[row * size[1] + column] +=
          x.number(i[0] * x.dim(3) + i[1]) * w.number(i[2] * w.dim(3) + i[3]);
    } while (next_index(i, loops));
    return y;
  }

  Tensor x;
  WindowAttributes a;

 private:
  std::mt19937_64 random_{1};
};

TEST_F(RandomWindows, CudnnsPoolingUnderTheMappingIsOnnxs) {
  int with_zeros = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    draw_problem();
    a.ceil_mode = draw(0, 1) == 1;
    a.count_include_pad = draw(0, 1) == 1;
    const bool is_max = draw(0, 3) == 0;
    const Shape size = pooled_size();
    if (element_count(size) == 0) continue;

    const PoolingMapping mapping = (is_max ? map_max_pool : map_average_pool)(length(), a);
    ASSERT_EQ(mapping.output, size) << "trial " << trial;
    Tensor input = x;
    if (const Shape& before = mapping.zeros_before; !before.empty()) {
      ++with_zeros;
      input = run(ZeroPad{{0, 0, before[0], before[1]}}, {x},
                  {before[0] + x.dim(2) + mapping.zeros_after[0],
                   before[1] + x.dim(3) + mapping.zeros_after[1]});
    }
    const Tensor y = run(mapping.resample, {input}, size);
    for (int64_t i = 0; i < y.size(); ++i) {
      ASSERT_THAT(y.number(i), testing::NanSensitiveDoubleEq(pooled(index_of(i, size), is_max)))
          << "trial " << trial;
    }
  }
  EXPECT_GT(with_zeros, 500);
}

TEST_F(RandomWindows, CudnnsBackwardDataUnderTheMappingIsConvTranspose) {
  for (int trial = 0; trial < 1000; ++trial) {
    draw_problem();
    a.dilations = pair(1, 2);
    Shape size(2);
    for (int i = 0; i < 2; ++i) {
      a.output_padding.push_back(draw(0, a.strides[i] - 1));
      size[i] = a.strides[i] * (length()[i] - 1) + a.output_padding[i] +
                (a.kernel_shape[i] - 1) * a.dilations[i] + 1 - a.pads[i] - a.pads[i + 2];
    }
    if (size[0] <= 0 || size[1] <= 0) continue;
    const Tensor w = image(a.kernel_shape);
    const WindowMapping mapping = map_conv_transpose(length(), a);
    ASSERT_EQ(mapping.output, size) << "trial " << trial;
    ASSERT_EQ(run(Convolution{mapping.windows, true}, {x, w}, size).numbers(), scattered(w, size))
        << "trial " << trial;
  }
}

}  // namespace
}  // namespace conformance::cudnn

#include "reference/ops/ml/scores.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reference/core/limits.h"
#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"
#include "reference/ops/math/softmax.h"
#include "reference/ops/ml/attributes.h"

namespace conformance {
namespace {

// SOFTMAX_ZERO leaves scores this small out. The text is silent; the figure is ONNX Runtime's.
constexpr double kNegligibleScore = 1e-7F;

Row softmax_of_nonzeros(Row scores) {
  double doubt = 0;
  bool has_nonzero = false;
  for (Real& score : scores) {
    if (!order_is_certain(abs(score), kNegligibleScore)) doubt += exact_or_unbounded(score.error);
    const bool is_zero = std::abs(score.value) <= kNegligibleScore;
    if (is_zero) score = {-kUnbounded, 0, score.precision};
    has_nonzero = has_nonzero || !is_zero;
  }
  scores = softmax(scores);
  for (Real& score : scores) score.error += has_nonzero ? doubt : kUndefined;
  return scores;
}

double inverse_normal_cdf(double p) {
  if (!(0 <= p && p <= 1)) return std::nan("");
  const double tail = std::min(p, 1 - p);
  double low = 0;
  double high = 40;
  for (int step = 0; step < 80; ++step) {
    const double middle = (low + high) / 2;
    (std::erfc(middle / std::numbers::sqrt2) / 2 > tail ? low : high) = middle;
  }
  return std::copysign(tail == 0 ? kUnbounded : low, p - 0.5);
}

// Engines compute erfinv(2p - 1) by Winitzki's formula in float32. It is good to 2e-3, but loses
// half its digits near p = 0.5.
Real probit(Real p) {
  if (0 < p.value && p.value < 1) p.error += unit_roundoff(Precision::Float32);
  Real result = monotonic(p, inverse_normal_cdf, {3});
  if (!std::isfinite(result.value)) return result;
  const double size = std::abs(result.value);
  result.error += 2.5e-3 * size + std::min(2e-3, 4e-6 / size);
  return result;
}

}  // namespace

Tensor feature_rows(const Call& call) {
  const Tensor& x = call.tracked(0);
  require(x.rank() == 1 || x.rank() == 2, "the input must have shape [N, F] or [F], not {}",
          x.shape());
  return x.rank() == 1 ? x.reshaped({1, x.size()}) : x;
}

Real as_float32(const Tensor& x, int64_t offset) {
  return x.dtype() == DType::Float32 ? x.real(offset) : rounded(x.real(offset), Precision::Float32);
}

Row row_as_float32(const Tensor& x, int64_t row) {
  Row features(x.dim(1));
  for (int64_t i = 0; i < x.dim(1); ++i) features[i] = as_float32(x, row * x.dim(1) + i);
  return features;
}

std::span<const double> nth_vector(const std::vector<double>& vectors, int64_t index,
                                   const Row& x) {
  return std::span(vectors).subspan(index * x.size(), x.size());
}

Real dot(const Row& x, std::span<const double> weights, double bias) {
  Sum sum(Precision::Float32);
  for (size_t i = 0; i < x.size(); ++i) sum.add(x[i] * weights[i]);
  if (bias != 0) sum.add(bias);
  return sum.total();
}

PostTransform post_transform_of(const Call& call) {
  return static_cast<PostTransform>(choice_attribute(
      call, "post_transform", {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"}));
}

Row transformed(Row scores, PostTransform transform) {
  if (transform == PostTransform::None) return scores;
  // Engines transform in float32 even where the scores are doubles.
  for (Real& score : scores) {
    if (score.precision < Precision::Float32) score = rounded(score, Precision::Float32);
  }
  if (transform == PostTransform::Softmax) return softmax(scores);
  if (transform == PostTransform::SoftmaxZero) return softmax_of_nonzeros(std::move(scores));
  for (Real& score : scores) {
    score = transform == PostTransform::Logistic ? sigmoid(score) : probit(score);
  }
  return scores;
}

Choice top_class(const Row& scores) {
  Choice top{std::ranges::max_element(scores, {}, &Real::value) - scores.begin()};
  for (int64_t i = 0; i < std::ssize(scores); ++i) {
    if (std::isnan(scores[i].value) || std::isnan(scores[i].error)) return {top.index, kUndefined};
    if (i != top.index && !order_is_certain(scores[i], scores[top.index])) top.error = kUnbounded;
  }
  return top;
}

Choice class_by_threshold(Real score, double threshold) { return top_class({threshold, score}); }

Row both_scores(Real score, bool is_probability, PostTransform transform) {
  const bool takes_margins = transform != PostTransform::None && transform != PostTransform::Probit;
  return {is_probability && !takes_margins ? 1 - score : -score, score};
}

Outputs regress(const Call& call, const Tensor& x, int64_t width, DType dtype,
                const std::function<Row(int64_t)>& predict) {
  require(width > 0, "the number of targets must be positive, not {}", width);
  require_within("tensor_bytes", width <= limits().tensor_bytes / 128,
                 "a row of {} scores is above the limit", width);
  const PostTransform transform = post_transform_of(call);
  TensorBuilder y(dtype, {x.dim(0), width});
  for (int64_t row = 0; row < x.dim(0); ++row) {
    call.check_cancelled();
    const Row scores = transformed(predict(row), transform);
    for (int64_t i = 0; i < width; ++i) y.set(row * width + i, scores[i]);
  }
  return {std::move(y).finish()};
}

Outputs classify(const Call& call, const Tensor& x, int64_t width, const Tensor& labels,
                 const std::function<Prediction(int64_t)>& predict) {
  TensorBuilder y(labels.dtype(), {x.dim(0)});
  const Outputs scores = regress(call, x, width, DType::Float32, [&](int64_t row) {
    Prediction prediction = predict(row);
    y.copy(row, labels, prediction.choice.index);
    y.set_error(row, prediction.choice.error);
    return std::move(prediction.scores);
  });
  return {std::move(y).finish(), scores[0]};
}

}  // namespace conformance

#include <algorithm>

#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"
#include "reference/ops/nn/checks.h"
#include "reference/ops/nn/kernels.h"
#include "reference/ops/nn/result_writer.h"
#include "reference/ops/nn/statistics.h"

namespace conformance {
namespace {

constexpr Ambiguity kOneOutput{
    "batchnorm_one_output", "a node with one output is in test mode although is_test is 0", true};
constexpr Ambiguity kSavedVariance{"batchnorm_saved_var",
                                   "saved_var is 1 / sqrt(variance + epsilon)", true};

enum BatchNormalizationInput { kData, kScale, kBias, kMean, kVariance };

bool is_training(const Call& call) {
  bool wants_statistics = false;
  for (int64_t i = 1; i < call.output_count(); ++i) wants_statistics |= call.wants_output(i);
  if (call.version() == 7 || call.version() == 9) return wants_statistics;
  const bool training = call.version() >= 14 ? call.flag("training_mode") : !call.flag("is_test");
  require(training || !wants_statistics, "outside training mode Y is the only output");
  if (call.version() < 7 && training && !wants_statistics) {
    return !call.takes_other_reading(kOneOutput);
  }
  return training;
}

// X as [N, features, cells], where each feature has its own statistics.
Tensor by_features(const Call& call, bool training) {
  const Tensor& x = call.tensor(kData);
  if (call.version() == 1) require_rank("X", x, 4);
  if (x.rank() != 1 || call.version() < 9) require_channels("X", x);
  Shape features{x.rank() == 1 ? 1 : x.dim(1)};
  // Before version 7 the text gives the parameters C elements whatever `spatial` says.
  const bool is_per_channel = call.version() < 7 && !training && call.tensor(kScale).rank() == 1;
  if (!call.flag_or("spatial", true) && !is_per_channel) {
    features.assign(x.shape().begin() + 1, x.shape().end());
  }
  require_shape("the scale", call.tensor(kScale), features);
  require_shape("the bias", call.tensor(kBias), features);
  require_shape("the mean", call.tensor(kMean), features);
  require_shape("the variance", call.tensor(kVariance), features);
  const int64_t cells =
      element_count(x.shape(), std::min(1 + std::ssize(features), x.rank()), x.rank());
  return x.reshaped({x.dim(0), element_count(features), cells});
}

// Engines may bring the parameters to any of the types that take part.
Precision coarsest_precision(const Call& call) {
  return std::max({call.precision(), info(call.tensor(kScale).dtype()).precision,
                   info(call.tensor(kMean).dtype()).precision});
}

Tensor apply(const Call& call, const Tensor& x, const std::vector<Moments>& moments) {
  const Precision precision = coarsest_precision(call);
  const double epsilon = call.number("epsilon");
  const bool wants_bounds = call.wants_bounds();
  const int64_t cells = x.size() == 0 ? 1 : x.dim(2);
  TensorBuilder y(x.dtype(), call.tensor(kData).shape());
  const ResultWriter writer(call, y);
  call.parallel_for(x.size() / cells, 16 * cells, [&](int64_t begin, int64_t end) {
    for (int64_t plane = begin; plane < end; ++plane) {
      const int64_t feature = plane % x.dim(1);
      const Real mean = cast_to(moments[feature].mean, precision);
      const Real bias = cast_to(call.tensor(kBias).real(feature), precision);
      const Real factor = cast_to(call.tensor(kScale).real(feature), precision) /
                          sqrt(cast_to(moments[feature].variance, precision) + epsilon);
      for (int64_t i = plane * cells; i < (plane + 1) * cells; ++i) {
        if (wants_bounds) {
          writer.set(i, add_bias(standardize(cast_to(x.real(i), precision), mean, factor), bias));
        } else {
          writer.set(i, (x.number(i) - mean.value) * factor.value + bias.value);
        }
      }
    }
  });
  return std::move(y).finish();
}

Outputs train(const Call& call, const Tensor& x) {
  const Tensor& means = call.tensor(kMean);
  const Tensor& variances = call.tensor(kVariance);
  const Precision precision =
      call.version() >= 15 ? std::min(call.precision(), Precision::Float32) : call.precision();
  const Real of_nothing{0, kUndefined};
  std::vector<Moments> moments(x.dim(1), {of_nothing, of_nothing});
  for_each_population(call, x, {0, 2}, precision, [&](const Population& feature) {
    moments[feature.index] = moments_of(feature.values);
  });

  const Precision coarsest = coarsest_precision(call);
  const Real momentum = rounded(call.number("momentum"), coarsest);
  const auto statistic = [&](const std::function<Real(int64_t)>& of_feature) {
    TensorBuilder result(means.dtype(), means.shape());
    for (int64_t i = 0; i < result.size(); ++i) result.set(i, of_feature(i));
    return std::move(result).finish();
  };
  const auto running = [&](Real old, Real current) {
    return cast_to(old, coarsest) * momentum + cast_to(current, coarsest) * (1 - momentum);
  };
  const bool saves_inverse = call.wants_output(4) && call.takes_other_reading(kSavedVariance);
  return {apply(call, x, moments),
          statistic([&](int64_t i) { return running(means.real(i), moments[i].mean); }),
          statistic([&](int64_t i) { return running(variances.real(i), moments[i].variance); }),
          statistic([&](int64_t i) { return moments[i].mean; }), statistic([&](int64_t i) {
            const Real variance = moments[i].variance;
            return saves_inverse ? 1 / sqrt(variance + call.number("epsilon")) : variance;
          })};
}

}  // namespace

Outputs batch_normalization(const Call& call) {
  const bool training = is_training(call);
  const Tensor x = by_features(call, training);
  if (training) return train(call, x);
  std::vector<Moments> moments(x.dim(1));
  for (int64_t i = 0; i < x.dim(1); ++i) {
    moments[i] = {call.tensor(kMean).real(i), call.tensor(kVariance).real(i)};
  }
  return {apply(call, x, moments)};
}

}  // namespace conformance

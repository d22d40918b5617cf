#include <optional>

#include "reference/geometry/axes.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/math/softmax.h"
#include "reference/ops/nn/checks.h"
#include "reference/ops/nn/kernels.h"
#include "reference/ops/nn/statistics.h"

namespace conformance {
namespace {

// `log_probabilities` has the shape of the first input, and may be held in a wider type.
Tensor loss_of(const Call& call, const Tensor& log_probabilities) {
  const Tensor& targets = call.parameter(1);
  const AxisView view = view_along(log_probabilities.shape(), 1);
  Shape samples = log_probabilities.shape();
  samples.erase(samples.begin() + 1);
  require_shape("the targets", targets, samples);
  if (call.has_input(2)) require_shape("the weights", call.tensor(2), {view.length});
  const std::string& reduction = call.text("reduction");
  require(reduction == "none" || reduction == "sum" || reduction == "mean",
          "reduction must be none, sum or mean, not '{}'", reduction);

  const bool is_reduced = reduction != "none";
  TensorBuilder result(call.tensor(0).dtype(), is_reduced ? Shape{} : samples);
  Sum losses(call.precision());
  Sum weights(call.precision());
  std::optional<int64_t> ignored;
  if (call.has("ignore_index")) ignored = call.integer("ignore_index");
  for (int64_t i = 0; i < targets.size(); ++i) {
    const int64_t target = targets.integer(i);
    if (target == ignored) continue;
    require(0 <= target && target < view.length, "target {} is not in [0, {})", target,
            view.length);
    Real loss = -in_precision(log_probabilities.real(view.offset(i, target)), call.precision());
    const Real weight = call.has_input(2) ? call.tensor(2).real(target) : 1;
    if (call.has_input(2)) loss = loss * weight;
    if (!is_reduced) result.set(i, loss);
    losses.add(loss);
    weights.add(weight);
  }
  if (is_reduced) {
    result.set(0, reduction == "sum" ? losses.total() : losses.total() / weights.total());
  }
  return std::move(result).finish();
}

}  // namespace

Outputs negative_log_likelihood_loss(const Call& call) {
  require_channels("the input", call.tensor(0));
  return {loss_of(call, call.tensor(0))};
}

Outputs softmax_cross_entropy_loss(const Call& call) {
  const Tensor& scores = call.tensor(0);
  require_channels("the scores", scores);
  TensorBuilder unrounded(DType::Float64, scores.shape());
  const bool wants_logarithms = call.wants_output(1);
  TensorBuilder log_probabilities(scores.dtype(), wants_logarithms ? scores.shape() : Shape{0});
  const auto logarithms_of = call.wants_bounds() ? log_softmax : log_softmax_without_bounds;
  for_each_population(call, scores, {1}, call.precision(), [&](const Population& sample) {
    const std::vector<Real> logarithms = logarithms_of(sample.values);
    for (size_t i = 0; i < logarithms.size(); ++i) {
      unrounded.set(sample.offsets[i], logarithms[i]);
      if (wants_logarithms) log_probabilities.set(sample.offsets[i], logarithms[i]);
    }
  });
  return {loss_of(call, std::move(unrounded).finish()), std::move(log_probabilities).finish()};
}

}  // namespace conformance

#include "reference/numeric/arithmetic.h"
#include "reference/ops/ml/attributes.h"
#include "reference/ops/ml/ml.h"
#include "reference/ops/ml/scores.h"

namespace conformance {
namespace {

constexpr Ambiguity kLoneScore{"linear_classifier_lone_score",
                               "the first of two classes scores -s, not 1 - s", true};

class LinearModel {
 public:
  LinearModel(const Call& call, const Tensor& x)
      : x_(x),
        coefficients_(call.numbers("coefficients")),
        intercepts_(optional_numbers(call, "intercepts")) {
    require(x.dim(1) > 0 && !coefficients_.empty() && std::ssize(coefficients_) % x.dim(1) == 0,
            "coefficients must hold whole sets of {}, one for each feature", x.dim(1));
    const size_t sets = coefficients_.size() / x.dim(1);
    require(intercepts_.empty() || intercepts_.size() == sets,
            "there must be one intercept for each set of coefficients");
    intercepts_.resize(sets);
  }

  int64_t size() const { return std::ssize(intercepts_); }

  Row scores(int64_t row) const {
    const Row features = row_as_float32(x_, row);
    Row scores(size());
    for (int64_t i = 0; i < size(); ++i) {
      scores[i] = dot(features, nth_vector(coefficients_, i, features), intercepts_[i]);
    }
    return scores;
  }

 private:
  const Tensor& x_;
  const std::vector<double>& coefficients_;
  std::vector<double> intercepts_;
};

}  // namespace

Outputs linear_regressor(const Call& call) {
  const Tensor x = feature_rows(call);
  const LinearModel model(call, x);
  require(model.size() == call.integer("targets"),
          "coefficients must hold one set for each target");
  return regress(call, x, model.size(), DType::Float32,
                 [&](int64_t row) { return model.scores(row); });
}

// multi_class tells how the model was trained, and changes nothing here.
Outputs linear_classifier(const Call& call) {
  const Tensor x = feature_rows(call);
  const LinearModel model(call, x);
  const Tensor labels = one_list_of(call, {"classlabels_ints", "classlabels_strings"});
  const PostTransform transform = post_transform_of(call);
  const bool has_lone_score = model.size() == 1 && labels.size() == 2;
  require(has_lone_score || model.size() == labels.size(),
          "coefficients must hold one set for each class");
  const bool is_probability =
      has_lone_score && (transform != PostTransform::None || !call.takes_other_reading(kLoneScore));

  return classify(call, x, labels.size(), labels, [&](int64_t row) -> Prediction {
    const Row scores = model.scores(row);
    if (!has_lone_score) return {top_class(scores), scores};
    return {class_by_threshold(scores[0], 0), both_scores(scores[0], is_probability, transform)};
  });
}

}  // namespace conformance

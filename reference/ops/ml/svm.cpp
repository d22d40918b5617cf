#include <algorithm>
#include <cmath>

#include "reference/numeric/arithmetic.h"
#include "reference/numeric/functions.h"
#include "reference/ops/ml/attributes.h"
#include "reference/ops/ml/ml.h"
#include "reference/ops/ml/pairwise_coupling.h"
#include "reference/ops/ml/scores.h"

// The text names the attributes and little else. Their layout is that of LIBSVM's models, as
// ONNX Runtime reads them; without support vectors, the coefficients are a linear model.

namespace conformance {
namespace {

void require_vectors(std::string_view name, const std::vector<double>& values, int64_t count,
                     int64_t length) {
  const int64_t size = std::ssize(values);
  require(count > 0 && size % count == 0 && size / count == length,
          "{} must hold {} x {} values, not {}", name, count, length, size);
}

class SupportVectors {
 public:
  SupportVectors(const Call& call, int64_t count, int64_t features)
      : count_(count),
        kernel_(static_cast<KernelType>(
            choice_attribute(call, "kernel_type", {"LINEAR", "POLY", "RBF", "SIGMOID"}))),
        vectors_(optional_numbers(call, "support_vectors")) {
    require_vectors("support_vectors", vectors_, count, features);
    const std::vector<double> parameters = optional_numbers(call, "kernel_params");
    if (parameters.empty()) return;
    require(parameters.size() == 3, "kernel_params must hold gamma, coef0 and degree");
    gamma_ = parameters[0];
    coef0_ = parameters[1];
    degree_ = parameters[2];
  }

  // The kernel of `x` with each support vector.
  Row kernels(const Row& x) const {
    Row values(count_);
    for (int64_t i = 0; i < count_; ++i) values[i] = kernel(x, nth_vector(vectors_, i, x));
    return values;
  }

 private:
  enum class KernelType : uint8_t { Linear, Poly, Rbf, Sigmoid };

  Real kernel(const Row& x, std::span<const double> vector) const {
    if (kernel_ == KernelType::Linear) return dot(x, vector, 0);
    if (kernel_ == KernelType::Rbf) {
      Sum distance(Precision::Float32);
      for (size_t i = 0; i < x.size(); ++i) distance.add((x[i] - vector[i]) * (x[i] - vector[i]));
      return exp(-gamma_ * distance.total());
    }
    const Real affine = gamma_ * dot(x, vector, 0) + coef0_;
    return kernel_ == KernelType::Poly ? pow(affine, degree_) : tanh(affine);
  }

  int64_t count_;
  KernelType kernel_;
  std::vector<double> vectors_;
  double gamma_ = 0;
  double coef0_ = 0;
  double degree_ = 0;
};

// One classifier for each pair of classes (0, 1), (0, 2), ..., (1, 2), ...
class OneAgainstOne {
 public:
  OneAgainstOne(const Call& call, const std::vector<int64_t>& vectors_per_class)
      : coefficients_(call.numbers("coefficients")), rho_(call.numbers("rho")) {
    for (const int64_t count : vectors_per_class) {
      require(0 <= count && count <= std::ssize(coefficients_),
              "vectors_per_class is out of range");
      starts_.push_back(starts_.back() + count);
    }
    require_vectors("coefficients", coefficients_, classes() - 1, vector_count());
    require_vectors("rho", rho_, 1, pairs());
  }

  int64_t classes() const { return std::ssize(starts_) - 1; }
  int64_t pairs() const { return classes() * (classes() - 1) / 2; }
  int64_t vector_count() const { return starts_.back(); }

  // A positive margin is a vote for the pair's first class.
  Prediction predict(const Row& kernels) const {
    Row margins;
    Row votes(classes());
    for (int64_t i = 0; i < classes(); ++i) {
      for (int64_t j = i + 1; j < classes(); ++j) {
        Sum sum(Precision::Float32);
        add_terms(sum, kernels, i, j - 1);
        add_terms(sum, kernels, j, i);
        sum.add(rho_[margins.size()]);
        margins.push_back(sum.total());
        const Choice vote = class_by_threshold(sum.total(), 0);
        votes[vote.index == 1 ? i : j].value += 1;
        for (const int64_t rival : {i, j}) votes[rival].error += std::min(vote.error, 1.0);
      }
    }
    return {top_class(votes), margins};
  }

 private:
  void add_terms(Sum& sum, const Row& kernels, int64_t of_class, int64_t coefficient_row) const {
    for (int64_t v = starts_[of_class]; v < starts_[of_class + 1]; ++v) {
      sum.add(kernels[v] * coefficients_[coefficient_row * vector_count() + v]);
    }
  }

  const std::vector<double>& coefficients_;
  const std::vector<double>& rho_;
  std::vector<int64_t> starts_{0};
};

double first_rho(const Call& call) {
  require(!call.numbers("rho").empty(), "rho must not be empty");
  return call.numbers("rho")[0];
}

Outputs classify_linearly(const Call& call, const Tensor& x, const Tensor& labels) {
  const std::vector<double>& coefficients = call.numbers("coefficients");
  require_vectors("coefficients", coefficients, labels.size(), x.dim(1));
  const double rho = first_rho(call);
  const bool has_threshold = labels.size() == 2 && optional_numbers(call, "prob_a").empty();
  const bool is_probability = std::ranges::none_of(coefficients, [](double c) { return c < 0; });

  return classify(call, x, labels.size(), labels, [&](int64_t row) -> Prediction {
    const Row features = row_as_float32(x, row);
    Row scores(labels.size());
    for (int64_t i = 0; i < labels.size(); ++i) {
      scores[i] = dot(features, nth_vector(coefficients, i, features), rho);
    }
    const Choice top = top_class(scores);
    if (!has_threshold || (top.index == 1 && top.error == 0)) return {top, scores};
    // Engines give the second of two classes whenever the better score passes a threshold.
    const double threshold = is_probability ? std::nextafter(0.5, 0.0) : 0;
    const Choice passes = class_by_threshold(max(scores[0], scores[1]), threshold);
    return {passes.index == 1 ? passes : Choice{top.index, top.error + passes.error}, scores};
  });
}

}  // namespace

Outputs svm_classifier(const Call& call) {
  const Tensor x = feature_rows(call);
  const Tensor labels = one_list_of(call, {"classlabels_ints", "classlabels_strings"});
  const std::vector<int64_t> vectors_per_class = call.integers_or("vectors_per_class", {});
  if (std::ranges::count(vectors_per_class, 0) == std::ssize(vectors_per_class)) {
    return classify_linearly(call, x, labels);
  }
  require(std::ssize(vectors_per_class) == labels.size() && labels.size() >= 2,
          "vectors_per_class must have one entry for each of two or more classes");
  const OneAgainstOne model(call, vectors_per_class);
  const SupportVectors vectors(call, model.vector_count(), x.dim(1));
  const std::vector<double> a = optional_numbers(call, "prob_a");
  const std::vector<double> b = optional_numbers(call, "prob_b");
  require(a.size() == b.size() && (a.empty() || std::ssize(a) == model.pairs()),
          "prob_a and prob_b must each have one entry for each pair of classes");

  const int64_t width = a.empty() ? std::max<int64_t>(model.pairs(), 2) : labels.size();
  return classify(call, x, width, labels, [&](int64_t row) {
    Prediction prediction = model.predict(vectors.kernels(row_as_float32(x, row)));
    Row& scores = prediction.scores;
    if (!a.empty()) {
      for (size_t i = 0; i < a.size(); ++i) scores[i] = sigmoid(-(scores[i] * a[i] + b[i]));
      scores = couple_pairs(scores, labels.size());
    } else if (model.pairs() == 1) {
      scores = {-scores[0], scores[0]};
    }
    return prediction;
  });
}

Outputs svm_regressor(const Call& call) {
  const Tensor x = feature_rows(call);
  const int64_t count = call.integer("n_supports");
  const std::vector<double>& coefficients = call.numbers("coefficients");
  require_vectors("coefficients", coefficients, 1, count == 0 ? x.dim(1) : count);
  std::optional<SupportVectors> vectors;
  if (count != 0) vectors.emplace(call, count, x.dim(1));
  const double rho = first_rho(call);
  const bool is_one_class = call.flag("one_class");

  return regress(call, x, 1, DType::Float32, [&](int64_t row) -> Row {
    const Row features = row_as_float32(x, row);
    const Real score = dot(vectors ? vectors->kernels(features) : features, coefficients, rho);
    if (!is_one_class) return {score};
    const Choice side = class_by_threshold(score, 0);
    return {Real(side.index == 1 ? 1 : -1, side.error, Precision::Float32)};
  });
}

}  // namespace conformance

#pragma once

// What the classifiers and regressors share: rows of features in, rows of scores out.

#include <functional>
#include <span>

#include "reference/ops/kernel.h"

namespace conformance {

using Row = std::vector<Real>;

// The first input as [N, F]; one of shape [F] is a single row.
Tensor feature_rows(const Call& call);

// An element or a row in float32, the type of these operators' attributes and outputs.
Real as_float32(const Tensor& x, int64_t offset);
Row row_as_float32(const Tensor& x, int64_t row);

// The `index`th of the vectors, each as long as `x`, that lie end to end in `vectors`.
std::span<const double> nth_vector(const std::vector<double>& vectors, int64_t index, const Row& x);
Real dot(const Row& x, std::span<const double> weights, double bias);

enum class PostTransform : uint8_t { None, Softmax, Logistic, SoftmaxZero, Probit };

PostTransform post_transform_of(const Call& call);
Row transformed(Row scores, PostTransform transform);

// A class, by its position among the labels.
struct Choice {
  int64_t index;
  double error = 0;  // not 0 if rounding may pick another
};

// The first largest.
Choice top_class(const Row& scores);
// Class 1 if the score is above the threshold, else class 0.
Choice class_by_threshold(Real score, double threshold);

// Two classes' scores from the second's alone. The first's is 1 - score for a probability, and
// -score for a margin, which is all that LOGISTIC and SOFTMAX can be given.
Row both_scores(Real score, bool is_probability, PostTransform transform);

struct Prediction {
  Choice choice;
  Row scores;  // before post_transform
};

// These apply post_transform to `width` scores for each row of `x`, and make the outputs.
Outputs regress(const Call& call, const Tensor& x, int64_t width, DType dtype,
                const std::function<Row(int64_t row)>& predict);
Outputs classify(const Call& call, const Tensor& x, int64_t width, const Tensor& labels,
                 const std::function<Prediction(int64_t row)>& predict);

}  // namespace conformance

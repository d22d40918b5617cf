#include "runner/diagnose/storage_faults.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace conformance {
namespace {

std::vector<size_t> wrong_tensors(const Observation& observation) {
  std::vector<size_t> wrong;
  if (observation.actual().size() != observation.reference().size()) return wrong;
  for (size_t t = 0; t < observation.actual().size(); ++t) {
    if (observation.is_wrong(t)) wrong.push_back(t);
  }
  return wrong;
}

Shape permuted(const Shape& shape, const Index& order) {
  return mapped(order, [&](const int64_t axis) { return shape[axis]; });
}

// The offset in a tensor of what its transpose holds at `offset`.
int64_t source_of(int64_t offset, const Shape& new_shape, const Shape& new_strides) {
  int64_t source = 0;
  for (int64_t axis = std::ssize(new_shape) - 1; axis >= 0; --axis) {
    source += offset % new_shape[axis] * new_strides[axis];
    offset /= new_shape[axis];
  }
  return source;
}

// Every `step`th element of the transpose, as a vector.
Tensor transposed(const Tensor& tensor, const Index& order, int64_t step) {
  const Shape shape = permuted(tensor.shape(), order);
  const Shape strides = permuted(strides_of(tensor.shape()), order);
  TensorBuilder result(tensor.dtype(), {tensor.size() / step});
  for (int64_t i = 0; i < result.size(); ++i) {
    result.copy(i, tensor, source_of(i * step + step - 1, shape, strides));
  }
  return std::move(result).finish();
}

// Moving only axes of length 1 is a matter of shape, not of layout.
bool moves_elements(const Shape& shape, Index order) {
  std::erase_if(order, [&](int64_t axis) { return shape[axis] == 1; });
  return !std::ranges::is_sorted(order);
}

// A cheap test on a few elements, since there are hundreds of orders.
bool may_be_stored_as(const Tensor& actual, const Tensor& truth, const Index& order) {
  constexpr int64_t kSamples = 16;
  if (actual.dtype() != truth.dtype() || truth.rank() != std::ssize(order) ||
      (actual.shape() != truth.shape() && actual.shape() != permuted(truth.shape(), order)) ||
      !moves_elements(truth.shape(), order)) {
    return false;
  }
  const int64_t step = truth.size() / kSamples | 1;
  const Tensor sample = transposed(actual.reshaped({actual.size()}), {0}, step);
  return !Agreement(sample, transposed(truth, order, step)).has_mismatch();
}

}  // namespace

std::optional<Diagnosis> find_permuted_layout(const Observation& observation) {
  constexpr int64_t kHighestRank = 5;
  const std::vector<size_t> wrong = wrong_tensors(observation);
  if (wrong.empty()) return std::nullopt;
  const Tensors& actual = observation.actual();
  const Tensors& truth = observation.reference();
  const int64_t rank = truth[wrong[0]].rank();
  if (rank > kHighestRank) return std::nullopt;

  Index order(rank);
  std::iota(order.begin(), order.end(), 0);
  while (std::ranges::next_permutation(order).found) {
    const auto may_fit = [&](size_t t) { return may_be_stored_as(actual[t], truth[t], order); };
    if (!std::ranges::all_of(wrong, may_fit)) continue;
    Tensors hypothesis = truth;
    for (const size_t t : wrong) {
      hypothesis[t] = transposed(truth[t], order, 1).reshaped(actual[t].shape());
    }
    if (!observation.is_explained_by(hypothesis, Prior::Unlikely)) continue;
    const std::string& name = observation.name(wrong[0]);
    return Diagnosis{
        .id = "layout_permuted",
        .text = fmt::format("'{}' holds the right values, stored with its axes in the order {}.",
                            name, order),
        .as_if = order,
        .output = name};
  }
  return std::nullopt;
}

std::optional<Diagnosis> find_non_finite_block(const Observation& observation) {
  const std::vector<size_t> wrong = wrong_tensors(observation);
  if (wrong.size() != 1) return std::nullopt;
  const Tensor& actual = observation.actual()[wrong[0]];
  const Tensor& truth = observation.reference()[wrong[0]];
  if (!have_same_shape_and_type(actual, truth) || !is_float(actual.dtype())) return std::nullopt;

  const Agreement agreement(actual, truth);
  int64_t first = actual.size();
  int64_t end = 0;
  for (int64_t i = 0; i < actual.size(); ++i) {
    if (std::isfinite(actual.number(i)) && agreement.verdict(i) != Verdict::Mismatch) continue;
    first = std::min(first, i);
    end = i + 1;
  }
  for (int64_t i = first; i < end; ++i) {
    if (std::isfinite(actual.number(i)) || !std::isfinite(truth.number(i))) return std::nullopt;
  }
  // One element is no run. With special or huge inputs, it is arithmetic that went wrong.
  const int64_t count = end - first;
  const double huge = std::sqrt(largest_finite(Precision::Float32));
  if (count < 2 || count == actual.size() ||
      observation.any_input([&](double input) { return !(std::abs(input) < huge); })) {
    return std::nullopt;
  }
  const std::string& name = observation.name(wrong[0]);
  return Diagnosis{
      .id = "non_finite_block",
      .text = fmt::format(
          "{} elements of '{}' in a row, from {} on, are NaN or infinite. The rest is right.",
          count, name, index_of(first, actual.shape())),
      .output = name,
      .first = first,
      .count = count};
}

}  // namespace conformance

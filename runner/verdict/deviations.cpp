#include "runner/verdict/deviations.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "runner/verdict/element.h"

namespace conformance {
namespace {

constexpr int kExponentCount = 2048;
// Enough elements for their RMS to be within a quarter of the true one.
constexpr int64_t kFewestPooled = 32;

struct Pool {
  long double squares = 0;
  int64_t count = 0;

  double rms() const { return count > 0 ? static_cast<double>(std::sqrt(squares / count)) : 0; }
};

// 0 for zero.
int exponent_of(double value) {
  return std::bit_cast<uint64_t>(value) >> 52 & (kExponentCount - 1);
}

}  // namespace

double deviation_between(const Tensor& a, const Tensor& b, int64_t offset) {
  if (a.dtype() == DType::String) return a.string(offset) == b.string(offset) ? 0 : 1;
  return distance_at(NumberReader(a), NumberReader(b), offset);
}

Deviations::Deviations(Tensor reference)
    : reference_(std::move(reference)),
      norms_(reference_.size()),
      is_unstable_(reference_.size()) {}

void Deviations::add(const Tensor& run, const std::function<double(int64_t)>& threshold) {
  if (run.dtype() != reference_.dtype() || run.shape() != reference_.shape()) return;
  long double squares = 0;
  int64_t moved = 0;
  for (int64_t i = 0; i < run.size(); ++i) {
    const double deviation = deviation_between(run, reference_, i);
    if (std::isinf(deviation)) is_unstable_[i] = true;
    if (std::isinf(deviation) || deviation == 0 || std::isnan(reference_.error(i))) continue;
    norms_[i] = norms_[i] == 0 ? deviation : std::hypot(norms_[i], deviation);
    squares += static_cast<long double>(deviation) * deviation;
    largest_ = std::max(largest_, deviation);
    if (threshold && deviation > threshold(i)) ++moved;
  }
  ++run_count_;
  const long double mean_square = squares / std::max<int64_t>(run.size(), 1);
  mean_squares_ += mean_square;
  largest_rms_ = std::max(largest_rms_, static_cast<double>(std::sqrt(mean_square)));
  most_moved_ = std::max(most_moved_, moved);
}

double Deviations::rms() const { return Pool{mean_squares_, run_count_}.rms(); }

std::vector<double> Deviations::noise_by_element() const {
  const double root_of_runs = std::sqrt(std::max(run_count_, 1));
  std::vector<Pool> pools(kExponentCount);
  for (int64_t i = 0; i < reference_.size(); ++i) {
    Pool& pool = pools[exponent_of(reference_.number(i))];
    pool.squares += static_cast<long double>(norms_[i]) * norms_[i];
    ++pool.count;
  }
  // What a Relu has made 0 in every run may lie just below it, and err as the smallest values do.
  Pool smallest;
  for (int exponent = 1; exponent < kExponentCount && smallest.count < kFewestPooled; ++exponent) {
    smallest.squares += pools[exponent].squares;
    smallest.count += pools[exponent].count;
  }
  if (smallest.rms() > pools[0].rms()) pools[0] = smallest;

  std::vector<double> noise(norms_.size());
  for (int64_t i = 0; i < reference_.size(); ++i) {
    noise[i] = std::max(norms_[i], pools[exponent_of(reference_.number(i))].rms()) / root_of_runs;
  }
  return noise;
}

}  // namespace conformance

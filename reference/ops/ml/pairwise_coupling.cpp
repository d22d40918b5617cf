#include "reference/ops/ml/pairwise_coupling.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/numeric/arithmetic.h"

namespace conformance {
namespace {

using Vector = std::vector<double>;

constexpr int kMostSweeps = 100;
constexpr double kLeastProbability = 1e-7;
constexpr double kTolerance = 0.005;

double inner(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Minimises p'Qp over the p that sum to 1, one coordinate at a time.
class Coupling {
 public:
  Coupling(const Row& pairwise, int64_t classes)
      : q_(classes, Vector(classes)), p_(classes, 1 / static_cast<double>(classes)) {
    auto pair = pairwise.begin();
    for (int64_t i = 0; i < classes; ++i) {
      for (int64_t j = i + 1; j < classes; ++j, ++pair) {
        const double wins = std::clamp(pair->value, kLeastProbability, 1 - kLeastProbability);
        q_[i][i] += (1 - wins) * (1 - wins);
        q_[j][j] += wins * wins;
        q_[i][j] = q_[j][i] = -wins * (1 - wins);
      }
    }
  }

  const Vector& probabilities() const { return p_; }

  // At the minimum, every entry of Qp equals p'Qp.
  double residual() const {
    const double objective = this->objective();
    double largest = 0;
    for (const Vector& row : q_) largest = std::max(largest, std::abs(inner(row, p_) - objective));
    return largest;
  }

  void sweep() {
    double objective = this->objective();
    for (size_t i = 0; i < p_.size(); ++i) {
      const double slope = inner(q_[i], p_);
      const double step = (objective - slope) / q_[i][i];
      p_[i] += step;
      for (double& p : p_) p /= 1 + step;
      objective = (objective + 2 * step * slope + step * step * q_[i][i]) / std::pow(1 + step, 2);
    }
  }

 private:
  double objective() const {
    double total = 0;
    for (size_t i = 0; i < p_.size(); ++i) total += p_[i] * inner(q_[i], p_);
    return total;
  }

  std::vector<Vector> q_;
  Vector p_;
};

}  // namespace

Row couple_pairs(const Row& pairwise, int64_t classes) {
  double inherited = gamma(16 * classes, Precision::Float32);
  for (const Real pair : pairwise) {
    inherited += std::isnan(pair.value) ? kUndefined : 4 * pair.error;
  }
  if (!std::isfinite(inherited)) return Row(classes, {std::nan(""), inherited});

  const double tolerance = kTolerance / static_cast<double>(classes);
  Coupling coupling(pairwise, classes);
  Vector result;
  std::vector<Vector> alternatives;
  for (int sweep = 0; sweep <= kMostSweeps; ++sweep, coupling.sweep()) {
    const double residual = coupling.residual();
    if (result.empty() && (residual < tolerance || sweep == kMostSweeps)) {
      result = coupling.probabilities();
    }
    if (!result.empty() || residual < tolerance + inherited) {
      alternatives.push_back(coupling.probabilities());
    }
    if (residual < 1e-12) break;
  }

  Row probabilities;
  for (int64_t i = 0; i < classes; ++i) {
    double spread = 0;
    for (const Vector& other : alternatives)
      spread = std::max(spread, std::abs(other[i] - result[i]));
    probabilities.emplace_back(result[i], spread + inherited, Precision::Float32);
  }
  return probabilities;
}

}  // namespace conformance

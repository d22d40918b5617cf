#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/geometry/axes.h"
#include "reference/numeric/arithmetic.h"
#include "reference/ops/nn/kernels.h"

namespace conformance {
namespace {

using Row = std::vector<double>;
using Matrix = std::vector<Row>;

// Up to this order, engines may expand by cofactors instead of eliminating.
constexpr int64_t kLargestExpanded = 4;

// Gaussian elimination with partial pivoting.
struct Elimination {
  explicit Elimination(const Call& call, Matrix matrix)
      : lu(std::move(matrix)), size(std::ssize(lu)), origin(consecutive(0, size)) {
    for (int64_t k = 0; k < size; ++k) {
      call.check_cancelled();
      int64_t pivot = k;
      for (int64_t i = k + 1; i < size; ++i) {
        if (std::abs(lu[i][k]) > std::abs(lu[pivot][k])) pivot = i;
      }
      std::swap(lu[k], lu[pivot]);
      std::swap(origin[k], origin[pivot]);
      determinant *= pivot == k ? lu[k][k] : -lu[k][k];
      for (int64_t i = k + 1; i < size && lu[k][k] != 0; ++i) {
        lu[i][k] /= lu[k][k];
        for (int64_t j = k + 1; j < size; ++j) lu[i][j] -= lu[i][k] * lu[k][j];
      }
    }
  }

  // A column of the inverse of L U.
  Row inverse_column(int64_t column) const {
    Row x(size);
    x[column] = 1;
    for (int64_t i = 0; i < size; ++i) {
      for (int64_t j = 0; j < i; ++j) x[i] -= lu[i][j] * x[j];
    }
    for (int64_t i = size - 1; i >= 0; --i) {
      for (int64_t j = i + 1; j < size; ++j) x[i] -= lu[i][j] * x[j];
      x[i] /= lu[i][i];
    }
    return x;
  }

  // A row of |L| |U|. A rounded elimination is the exact one of a matrix that is gamma(n) times
  // this away (Higham, Accuracy and Stability of Numerical Algorithms, theorem 9.3).
  Row growth(int64_t row) const {
    Row result(size);
    for (int64_t k = 0; k <= row; ++k) {
      const double factor = k == row ? 1 : std::abs(lu[row][k]);
      for (int64_t j = k; j < size; ++j) result[j] += factor * std::abs(lu[k][j]);
    }
    return result;
  }

  Matrix lu;
  int64_t size;
  std::vector<int64_t> origin;  // of each row
  double determinant = 1;
};

double norm(const Row& row) {
  return std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
}

// How far the determinant moves when each element may move by its perturbation.
double sensitivity(const Call& call, const Matrix& matrix, const Elimination& elimination,
                   const Matrix& perturbation) {
  // By Hadamard's inequality, which holds for singular matrices too.
  double volume = 1;
  double hadamard = 0;
  // det(A + E) = det(A) det(I + X), where X = inverse(A) E.
  double trace = 0;
  double total = 0;
  for (int64_t i = 0; i < elimination.size; ++i) {
    call.check_cancelled();
    const int64_t row = elimination.origin[i];
    const Row& moves = perturbation[row];
    hadamard = hadamard * (norm(matrix[row]) + norm(moves)) + volume * norm(moves);
    volume *= norm(matrix[row]);
    const double reach = std::accumulate(moves.begin(), moves.end(), 0.0);
    const Row inverse = elimination.inverse_column(i);
    for (int64_t j = 0; j < elimination.size; ++j) {
      trace += std::abs(inverse[j]) * moves[j];
      total += std::abs(inverse[j]) * reach;
    }
  }
  const double relative = trace + (std::expm1(total) - total);
  return std::fmin(std::fmin(hadamard, std::abs(elimination.determinant) * relative), kUnbounded);
}

// The sum of the magnitudes of the terms of Leibniz's formula.
double permanent(const Matrix& matrix) {
  std::vector<int64_t> columns = consecutive(0, std::ssize(matrix));
  double sum = 0;
  do {
    double term = 1;
    for (size_t i = 0; i < matrix.size(); ++i) term *= std::abs(matrix[i][columns[i]]);
    sum += term;
  } while (std::next_permutation(columns.begin(), columns.end()));
  return sum;
}

// What multiplying the pivots costs, directly or through their logarithms.
double pivot_product_error(const Elimination& elimination, Precision precision) {
  double highest = 1;
  double logarithms = 0;
  for (int64_t k = 0; k < elimination.size; ++k) {
    const double pivot = std::abs(elimination.lu[k][k]);
    highest *= std::max(pivot, 1.0);
    if (pivot > 0) logarithms += std::abs(std::log(pivot));
  }
  if (!(highest <= largest_finite(precision))) return kUnbounded;
  return gamma(elimination.size + 2, precision) * (1 + logarithms) *
             std::abs(elimination.determinant) +
         static_cast<double>(elimination.size) * rounding_error(0, precision) * highest;
}

Real determinant_of(const Call& call, const Tensor& x, int64_t first) {
  const int64_t size = x.dim(-1);
  const Precision precision = call.precision();
  if (size <= 1) return size == 0 ? 1 : x.real(first);
  Matrix matrix(size, Row(size));
  Matrix perturbation = matrix;
  double inherited = 0;
  for (int64_t i = 0; i < size * size; ++i) {
    const Real element = x.real(first + i);
    matrix[i / size][i % size] = element.value;
    perturbation[i / size][i % size] = element.error;
    // What becomes of an infinity or NaN depends on the method.
    inherited += element.error + (std::isfinite(element.value) ? 0 : kUnbounded);
  }
  const Elimination elimination(call, matrix);
  if (!call.wants_bounds() || !std::isfinite(inherited)) {
    return {elimination.determinant, inherited, precision};
  }

  // The 5 is for the division; the 2 for engines that choose other pivots.
  const double relative = 2 * gamma(size + 5, precision);
  for (int64_t i = 0; i < size; ++i) {
    const Row growth = elimination.growth(i);
    Row& moves = perturbation[elimination.origin[i]];
    for (int64_t j = 0; j < size; ++j) moves[j] += relative * growth[j];
  }
  double error = sensitivity(call, matrix, elimination, perturbation) +
                 pivot_product_error(elimination, precision);
  if (size <= kLargestExpanded) error += gamma(size * size, precision) * permanent(matrix);
  return {elimination.determinant, std::fmin(error, kUnbounded), precision};
}

}  // namespace

Outputs determinant(const Call& call) {
  const Tensor& x = call.tensor(0);
  require(x.rank() >= 2 && x.dim(-1) == x.dim(-2), "X must have shape [*, M, M], not {}",
          x.shape());
  const int64_t elements = x.dim(-1) * x.dim(-1);
  TensorBuilder y(x.dtype(), {x.shape().begin(), x.shape().end() - 2});
  for (int64_t i = 0; i < y.size(); ++i) y.set(i, determinant_of(call, x, i * elements));
  return {std::move(y).finish()};
}

}  // namespace conformance

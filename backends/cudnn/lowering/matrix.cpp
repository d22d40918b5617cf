#include "backends/cudnn/lowering/operators.h"

namespace conformance::cudnn {
namespace {

// A stack of row-major matrices, [batches, rows, columns], used as it is or transposed.
struct Matrices {
  View view;
  bool is_transposed = false;

  int64_t batches() const { return view.shape[0]; }
  int64_t rows() const { return view.shape[is_transposed ? 2 : 1]; }
  int64_t columns() const { return view.shape[is_transposed ? 1 : 2]; }
  Gemm::Operand operand() const {
    return {is_transposed, view.shape[2], batches() == 1 ? 0 : rows() * columns()};
  }
};

// cuBLAS reads a row-major matrix as its transpose, and (AB)' = B'A': the operands swap.
View multiply(Site& site, const Matrices& a, const Matrices& b, double alpha) {
  require(a.view.dtype == b.view.dtype, "the inputs must have the same type");
  require(a.columns() == b.rows(), "A has {}, but B has {}", counted(a.columns(), "column"),
          counted(b.rows(), "row"));
  const Gemm gemm{.m = b.columns(),
                  .n = a.rows(),
                  .k = a.columns(),
                  .batches = std::max(a.batches(), b.batches()),
                  .alpha = alpha,
                  .a = b.operand(),
                  .b = a.operand()};
  return site.emit(gemm, {b.view, a.view}, {gemm.batches, gemm.n, gemm.m});
}

Shape batch_of(const View& x) { return {x.shape.begin(), x.shape.end() - 2}; }

// A stride can repeat one matrix for all batches, but nothing in between.
Matrices stacked(Site& site, const View& x, Shape batch) {
  const int64_t rows = x.shape[x.rank() - 2];
  const int64_t columns = x.shape.back();
  if (element_count(batch_of(x)) == 1) return {x.as({1, rows, columns})};
  const int64_t count = element_count(batch);
  batch.insert(batch.end(), {rows, columns});
  return {expand(site, x, batch).as({count, rows, columns})};
}

}  // namespace

View lower_gemm(Site& site) {
  const auto matrix = [&](size_t index, std::string_view transposed) {
    const View& x = site.input(index);
    require(x.rank() == 2, "A and B must be matrices, not {}", x.shape);
    return Matrices{x.as({1, x.shape[0], x.shape[1]}), site.integer(transposed) != 0};
  };
  const Matrices a = matrix(0, "transA");
  const Matrices b = matrix(1, "transB");
  View y = multiply(site, a, b, site.number("alpha", 1)).as({a.rows(), b.columns()});
  const double beta = site.number("beta", 1);
  if (!site.has_input(2) || beta == 0) return y;
  return combine(site, {OpTensor::Mode::Add, 1, beta}, y, site.input(2));
}

View lower_matmul(Site& site) {
  const View& left = site.input(0);
  const View& right = site.input(1);
  require(left.rank() > 0 && right.rank() > 0, "MatMul takes no scalars");
  const View a = left.rank() == 1 ? left.as({1, left.shape[0]}) : left;
  const View b = right.rank() == 1 ? right.as({right.shape[0], 1}) : right;

  Shape shape = broadcast_shape(batch_of(a), batch_of(b));
  const Matrices a_stack = stacked(site, a, shape);
  const Matrices b_stack = stacked(site, b, shape);
  if (left.rank() > 1) shape.push_back(a_stack.rows());
  if (right.rank() > 1) shape.push_back(b_stack.columns());
  return multiply(site, a_stack, b_stack, 1).as(shape);
}

}  // namespace conformance::cudnn

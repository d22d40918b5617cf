#include <algorithm>

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

// Declares `sum`, the sum over `k` of the products of the elements at the given indices.
void dot(Kernel& kernel, int64_t length, const Operand& a, const Indices& in_a, const Operand& b,
         const Indices& in_b) {
  const std::string type = sum_type(a.dtype);
  kernel.line("$0 sum = 0;", type);
  kernel.loop("k", length);
  kernel.line("sum += ($0)$1 * ($0)$2;", type, kernel.load(a, offset_in(a.shape, in_a)),
              kernel.load(b, offset_in(b.shape, in_b)));
  kernel.close();
}

void matmul(Lowering& node) {
  const Operand& left = node.input(0);
  const Operand& right = node.input(1);
  require(left.rank() > 0 && right.rank() > 0, "scalars cannot be multiplied as matrices");
  const Operand a = left.rank() == 1 ? left.reshaped({1, left.size()}) : left;
  const Operand b = right.rank() == 1 ? right.reshaped({right.size(), 1}) : right;
  require(a.shape.back() == b.shape[b.rank() - 2], "the inner lengths differ");

  Shape full =
      broadcast({a.shape.begin(), a.shape.end() - 2}, {b.shape.begin(), b.shape.end() - 2});
  Shape shape = full;
  full.insert(full.end(), {a.shape[a.rank() - 2], b.shape.back()});
  if (left.rank() > 1) shape.push_back(a.shape[a.rank() - 2]);
  if (right.rank() > 1) shape.push_back(b.shape.back());
  const Operand y = node.output(0, a.dtype, shape);

  Kernel& kernel = node.kernel(y.size());
  Indices in_a = kernel.unravel(full);
  Indices in_b = in_a;
  in_a.back() = in_b[full.size() - 2] = "k";
  dot(kernel, a.shape.back(), a, in_a, b, in_b);
  kernel.store(y, "i", "sum");
}

void gemm(Lowering& node) {
  const Operand& a = node.input(0);
  const Operand& b = node.input(1);
  require(a.rank() == 2 && b.rank() == 2, "A and B must be matrices");
  const int flips_a = node.flag("transA");
  const int flips_b = node.flag("transB");
  require(a.shape[1 - flips_a] == b.shape[flips_b], "the inner lengths differ");
  const Operand y = node.output(0, a.dtype, {a.shape[flips_a], b.shape[1 - flips_b]});
  const auto factor = [&](std::string_view name) -> std::string {
    if (node.number(name) == 1) return "";
    require<Unsupported>(is_float(y.dtype), "the integer kernel needs {} to be 1", name);
    return literal(y.dtype, node.number(name)) + " * ";
  };

  Kernel& kernel = node.kernel(y.size());
  const Indices output = kernel.unravel(y.shape);
  Indices in_a = {output[0], "k"};
  Indices in_b = {"k", output[1]};
  if (flips_a) std::ranges::reverse(in_a);
  if (flips_b) std::ranges::reverse(in_b);
  dot(kernel, b.shape[flips_b], a, in_a, b, in_b);
  std::string result = factor("alpha") + "sum";
  if (node.has_input(2)) {
    const Operand& c = node.input(2);
    require_broadcasts_to(c, y.shape);
    result += " + " + factor("beta") + kernel.load(c, offset_in(c.shape, output));
  }
  kernel.store(y, "i", result);
}

}  // namespace

Operators matrix_operators() { return {{"Gemm", 1, 13, gemm}, {"MatMul", 1, 13, matmul}}; }

}  // namespace conformance::kernels

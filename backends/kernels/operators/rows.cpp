// Operators that work along one axis.

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

// Before opset 13 a row runs over all axes from `axis` on.
Rows softmax_rows(const Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  return {x.shape, axis, node.version() < 13 ? x.rank() : axis + 1};
}

// Declares `best` and its position `winner`. `beats` compares `v` with `best`. NaN wins.
void find_best(Kernel& kernel, const Operand& x, const Rows& rows, std::string_view beats) {
  kernel.line("$0 best = 0;", value_type(x.dtype));
  kernel.line("i64 winner = 0;");
  kernel.loop("j", rows.length);
  kernel.line("const $0 v = $1;", value_type(x.dtype), kernel.load(x, rows.at("j")));
  kernel.open("if (j == 0 || v $0 best || (v != v$1))", beats,
              beats.ends_with('=') ? "" : " && best == best");
  kernel.line("best = v;");
  kernel.line("winner = j;");
  kernel.close(2);
}

void softmax(Lowering& node) {
  const Operand& x = node.input(0);
  const Rows rows = softmax_rows(node);
  Kernel& kernel = node.kernel(rows.count);
  find_best(kernel, x, rows, ">");
  const std::string shifted = kernel.load(x, rows.at("j")) + " - best";
  kernel.line("$0 sum = 0;", value_type(x.dtype));
  kernel.loop("j", rows.length);
  kernel.line("sum += exp($0);", shifted);
  kernel.close();
  kernel.loop("j", rows.length);
  const bool is_log = node.node().op == "LogSoftmax";
  kernel.store(node.output(0, x.dtype, x.shape), rows.at("j"),
               code(is_log ? "$0 - log(sum)" : "exp($0) / sum", shifted));
}

void hardmax(Lowering& node) {
  const Operand& x = node.input(0);
  const Rows rows = softmax_rows(node);
  Kernel& kernel = node.kernel(rows.count);
  find_best(kernel, x, rows, ">");
  kernel.loop("j", rows.length);
  kernel.store(node.output(0, x.dtype, x.shape), rows.at("j"), "j == winner ? 1 : 0");
}

void arg_extreme(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  const Rows rows(x.shape, axis, axis + 1);
  Shape shape = x.shape;
  shape[axis] = 1;
  if (!node.flag("keepdims")) shape.erase(shape.begin() + axis);
  Kernel& kernel = node.kernel(rows.count);
  find_best(kernel, x, rows,
            code("$0$1", node.node().op == "ArgMax" ? ">" : "<",
                 node.flag("select_last_index") ? "=" : ""));
  kernel.store(node.output(0, DType::Int64, shape), "i", "winner");
}

void cumulate(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand y = node.output(0, x.dtype, x.shape);
  const int64_t axis = resolve_axis(node.read(1).integer(0), x.rank());
  const Rows rows(x.shape, axis, axis + 1);
  const bool is_sum = node.node().op == "CumSum";
  Kernel& kernel = node.kernel(rows.count);
  kernel.line("$0 total = $1;", sum_type(x.dtype), is_sum ? 0 : 1);
  kernel.loop("j", rows.length);
  kernel.line("const i64 at = $0;",
              rows.at(node.flag("reverse") ? code("$0 - j", rows.length - 1) : "j"));
  if (node.flag("exclusive")) kernel.store(y, "at", "total");
  kernel.line("total $0= $1;", is_sum ? "+" : "*", kernel.load(x, "at"));
  if (!node.flag("exclusive")) kernel.store(y, "at", "total");
}

// A thread for each input element counts those that come before it. NaN is the largest value.
void top_k(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  Shape shape = x.shape;
  shape[axis] = node.integers_or_input("k", 1).at(0);
  require(shape[axis] <= x.shape[axis], "k is above the length of the axis");
  const Rows from(x.shape, axis, axis + 1);
  const Rows to(shape, axis, axis + 1);
  const std::string type = value_type(x.dtype);
  Kernel& kernel = node.kernel(x.size());
  kernel.line("const i64 row = i / $0, own = i % $0;", from.length);
  kernel.line("const $0 v = $1;", type, kernel.load(x, from.at("own", "row")));
  kernel.line("i64 place = 0;");
  kernel.loop("j", from.length);
  kernel.line("const $0 rival = $1;", type, kernel.load(x, from.at("j", "row")));
  kernel.line("const int is_above = v == v && !(rival <= v);");
  kernel.line("const int is_below = rival == rival && !(v <= rival);");
  kernel.line("if ($0 || (!is_above && !is_below && j < own)) ++place;",
              node.integer_or("largest", 1) != 0 ? "is_above" : "is_below");
  kernel.close();
  kernel.open("if (place < $0)", to.length);
  kernel.store(node.output(0, x.dtype, shape), to.at("place", "row"), "v");
  kernel.store(node.output(1, DType::Int64, shape), to.at("place", "row"), "own");
}

}  // namespace

Operators row_operators() {
  return {
      {"ArgMax", 1, 13, arg_extreme}, {"ArgMin", 1, 13, arg_extreme},
      {"CumProd", 26, 26, cumulate},  {"CumSum", 11, 14, cumulate},
      {"Hardmax", 1, 13, hardmax},    {"LogSoftmax", 1, 13, softmax},
      {"Softmax", 1, 13, softmax},    {"TopK", 1, 24, top_k},
  };
}

}  // namespace conformance::kernels

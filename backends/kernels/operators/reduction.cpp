#include <algorithm>
#include <utility>

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

// A kernel with a thread for each output element.
class Reduction {
 public:
  explicit Reduction(Lowering& node) : x_(node.input(0)) {
    const Integers given = node.integers_or_input("axes", 1);
    if (!given.empty() || !node.flag("noop_with_empty_axes")) {
      axes_ = resolve_axes(given, x_.rank());
    }
    std::ranges::sort(axes_);
    node.derived = {{"REDUCED_AXES", axes_}};
    Shape kept = x_.shape;
    Shape shape;
    for (int64_t axis = 0; axis < x_.rank(); ++axis) {
      const bool is_reduced = std::ranges::binary_search(axes_, axis);
      if (is_reduced) reduced_.push_back(std::exchange(kept[axis], 1));
      if (!is_reduced || node.flag("keepdims")) shape.push_back(kept[axis]);
    }
    y_ = node.output(0, x_.dtype, shape);
    kernel_ = &node.kernel(y_.size());
    indices_ = kernel_->unravel(kept);
  }

  DType dtype() const { return x_.dtype; }
  int64_t count() const { return element_count(reduced_); }
  Kernel& kernel() { return *kernel_; }

  // Runs a statement for each reduced element, which it sees as `v`.
  void for_each(const std::string& statement) {
    const Indices loops = kernel_->loops("r", reduced_);
    for (size_t i = 0; i < axes_.size(); ++i) indices_[axes_[i]] = loops[i];
    kernel_->open("");
    kernel_->line("const $0 v = $1;", value_type(x_.dtype),
                  kernel_->load(x_, offset_in(x_.shape, indices_)));
    kernel_->line("$0", statement);
    kernel_->close(std::ssize(axes_) + 1);
  }

  void store(const std::string& value) { kernel_->store(y_, "i", value); }

 private:
  Operand x_;
  Operand y_;
  Integers axes_;
  Shape reduced_;
  Kernel* kernel_;
  Indices indices_;
};

// In `term`, $0 is the type of the sum.
void sum_of(Reduction& reduction, std::string_view term) {
  const std::string type = sum_type(reduction.dtype());
  reduction.kernel().line("$0 sum = 0;", type);
  reduction.for_each("sum += " + code(term, type) + ";");
}

std::function<void(Lowering&)> summing(const char* term, std::string_view result = "sum") {
  return [=](Lowering& node) {
    if (result != "sum") require_float(node.input(0));
    Reduction reduction(node);
    sum_of(reduction, term);
    reduction.store(std::string(result));
  };
}

void reduce_mean(Lowering& node) {
  Reduction reduction(node);
  require<Unsupported>(is_float(reduction.dtype()) || reduction.count() > 0,
                       "the mean of no integers is undefined");
  sum_of(reduction, "($0)v");
  reduction.store(code("($0)sum / ($0)$1", value_type(reduction.dtype()), reduction.count()));
}

void reduce_product(Lowering& node) {
  Reduction reduction(node);
  reduction.kernel().line("$0 product = 1;", sum_type(reduction.dtype()));
  reduction.for_each("product *= v;");
  reduction.store("product");
}

// Declares `best`. NaN wins.
void extreme(Reduction& reduction, bool is_max) {
  const DType dtype = reduction.dtype();
  reduction.kernel().line("$0 best = $1;", value_type(dtype),
                          is_max ? lowest_value(dtype) : highest_value(dtype));
  reduction.for_each(code("if (v $0 best || v != v) best = v;", is_max ? ">" : "<"));
}

void reduce_extreme(Lowering& node) {
  Reduction reduction(node);
  extreme(reduction, node.node().op == "ReduceMax");
  reduction.store("best");
}

void reduce_log_sum_exp(Lowering& node) {
  require_float(node.input(0));
  Reduction reduction(node);
  extreme(reduction, true);
  reduction.kernel().line("if (isinf(best)) best = 0;");
  sum_of(reduction, "exp(v - best)");
  reduction.store("log(sum) + best");
}

}  // namespace

Operators reduction_operators() {
  return {
      {"ReduceL1", 1, 18, summing("v < 0 ? 0 - ($0)v : ($0)v")},
      {"ReduceL2", 1, 18, summing("v * v", "sqrt(sum)")},
      {"ReduceLogSum", 1, 18, summing("v", "log(sum)")},
      {"ReduceLogSumExp", 1, 18, reduce_log_sum_exp},
      {"ReduceMax", 1, 20, reduce_extreme},
      {"ReduceMean", 1, 18, reduce_mean},
      {"ReduceMin", 1, 20, reduce_extreme},
      {"ReduceProd", 1, 18, reduce_product},
      {"ReduceSum", 1, 13, summing("($0)v")},
      {"ReduceSumSquare", 1, 18, summing("($0)v * ($0)v")},
  };
}

}  // namespace conformance::kernels

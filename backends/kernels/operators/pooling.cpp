#include <algorithm>

#include "backends/kernels/operators/operators.h"
#include "backends/kernels/operators/window.h"

namespace conformance::kernels {
namespace {

Shape kernel_shape(const Lowering& node) {
  if (node.node().op.starts_with("Global")) return spatial_shape(node.input(0));
  return node.attribute("kernel_shape").integers;
}

// A kernel with a thread for each window.
struct Pool {
  explicit Pool(Lowering& node)
      : x(node.input(0)),
        window(sliding_window(node, kernel_shape(node))),
        y(node.output(0, x.dtype, with_leading(x.shape[0], x.shape[1], window.output))),
        kernel(node.kernel(y.size())),
        output(kernel.unravel(y.shape)) {}

  std::string load(const Taps& taps) {
    return kernel.load(x, offset_in(x.shape, with_leading(output[0], output[1], taps.in_input)));
  }

  Operand x;
  Window window;
  Operand y;
  Kernel& kernel;
  Indices output;
};

void average_pool(Lowering& node) {
  Pool pool(node);
  Kernel& kernel = pool.kernel;
  kernel.line("$0 sum = 0;", value_type(pool.x.dtype));
  kernel.line("i64 count = 0;");
  const Taps taps = loop_over_taps(kernel, pool.window, pool.output);
  // What ceil_mode pushes past the declared padding never counts.
  for (size_t axis = 0; axis < pool.window.rank(); ++axis) {
    kernel.line("if ($0 >= $1) continue;", taps.in_input[axis],
                pool.window.input[axis] + pool.window.pads_end[axis]);
  }
  kernel.line("const int is_inside = $0;", taps.is_inside);
  kernel.line("if (is_inside) sum += $0;", pool.load(taps));
  kernel.line(node.flag("count_include_pad") ? "++count;" : "count += is_inside;");
  kernel.close(pool.window.rank());
  kernel.store(pool.y, "i", "sum / count");
}

void lp_pool(Lowering& node) {
  const double p = node.version() == 1 ? node.number("p") : static_cast<double>(node.integer("p"));
  Pool pool(node);
  Kernel& kernel = pool.kernel;
  const DType dtype = pool.x.dtype;
  kernel.line("$0 sum = 0;", value_type(dtype));
  const Taps taps = loop_over_taps(kernel, pool.window, pool.output);
  kernel.line("if ($0) sum += pow(fabs($1), $2);", taps.is_inside, pool.load(taps),
              literal(dtype, p));
  kernel.close(pool.window.rank());
  kernel.store(pool.y, "i", p == 2 ? "sqrt(sum)" : code("pow(sum, $0)", literal(dtype, 1 / p)));
}

// Indices count through the whole tensor. storage_order reverses the spatial axes alone.
std::string flat_index(const Pool& pool, Indices position, bool is_column_major) {
  Shape plane = pool.window.input;
  if (is_column_major) {
    std::ranges::reverse(plane);
    std::ranges::reverse(position);
  }
  return offset_in(with_leading(pool.x.shape[0], pool.x.shape[1], plane),
                   with_leading(pool.output[0], pool.output[1], position));
}

void max_pool(Lowering& node) {
  Pool pool(node);
  Kernel& kernel = pool.kernel;
  const std::string type = value_type(pool.x.dtype);
  kernel.line("$0 best = $1;", type, lowest_value(pool.x.dtype));
  kernel.line("i64 winner = -1;");
  const Taps taps = loop_over_taps(kernel, pool.window, pool.output);
  kernel.open("if ($0)", taps.is_inside);
  kernel.line("const $0 value = $1;", type, pool.load(taps));
  kernel.open("if (winner < 0 || (best == best && !(value <= best)))");  // the first NaN wins
  kernel.line("best = value;");
  kernel.line("winner = $0;", flat_index(pool, taps.in_input, node.flag("storage_order")));
  kernel.close(pool.window.rank() + 2);
  kernel.store(pool.y, "i", "best");
  if (node.wants_output(1)) kernel.store(node.output(1, DType::Int64, pool.y.shape), "i", "winner");
}

// Each output element looks for the input element that names it. As in the official case, indices
// address the default shape, which is then padded; where that cannot be, they address output_shape.
void max_unpool(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.input(1);
  require(indices.shape == x.shape, "the indices must have the shape of the input");
  const Window window = transposed_window(node, kernel_shape(node));
  const Shape unpadded = with_leading(x.shape[0], x.shape[1], window.output);
  const Operand y = node.output(0, x.dtype, node.has_input(2) ? node.read(2).integers() : unpadded);
  Kernel& kernel = node.kernel(y.size());
  kernel.line("i64 own = i;");
  if (y.shape != unpadded && std::ranges::equal(y.shape, unpadded, std::greater_equal())) {
    const Indices output = kernel.unravel(y.shape);
    kernel.line("own = $0;", offset_in(unpadded, output));
    for (size_t axis = 0; axis < output.size(); ++axis) {
      kernel.line("if ($0 >= $1) own = -1;", output[axis], unpadded[axis]);
    }
    kernel.loop("j", x.size());
    kernel.line("if ($0 >= $1) own = i;", kernel.load(indices, "j"), element_count(unpadded));
    kernel.close();
  }
  kernel.set_element(y, "i", "0");
  kernel.loop("j", x.size());
  kernel.open("if ($0 == own)", kernel.load(indices, "j"));
  kernel.set_element(y, "i", kernel.element(x, "j"));
}

}  // namespace

Operators pooling_operators() {
  return {
      {"AveragePool", 1, 22, average_pool}, {"GlobalAveragePool", 1, 22, average_pool},
      {"GlobalLpPool", 1, 22, lp_pool},     {"GlobalMaxPool", 1, 22, max_pool},
      {"LpPool", 1, 22, lp_pool},           {"MaxPool", 1, 22, max_pool},
      {"MaxUnpool", 9, 22, max_unpool},
  };
}

}  // namespace conformance::kernels

#include "backends/kernels/operators/operators.h"
#include "backends/kernels/operators/window.h"

namespace conformance::kernels {
namespace {

int64_t group_count(const Lowering& node) {
  const int64_t groups = node.integer("group");
  require(groups > 0 && node.input(1).shape[0] % groups == 0, "group does not divide the weights");
  return groups;
}

void store_with_bias(Lowering& node, Kernel& kernel, const Operand& y, const std::string& channel) {
  if (node.has_input(2)) {
    require(node.input(2).size() == y.shape[1], "the bias needs one value for each channel");
    kernel.line("sum += $0;", kernel.load(node.input(2), channel));
  }
  kernel.store(y, "i", "sum");
}

void convolution(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand& w = node.input(1);
  const Window window = sliding_window(node, spatial_shape(w));
  const int64_t groups = group_count(node);
  require(x.shape[1] == w.shape[1] * groups, "the weights do not suit the input's channels");
  const Operand y = node.output(0, x.dtype, with_leading(x.shape[0], w.shape[0], window.output));

  Kernel& kernel = node.kernel(y.size());
  const Indices output = kernel.unravel(y.shape);
  kernel.line("const i64 first_channel = $0 / $1 * $2;", output[1], w.shape[0] / groups,
              w.shape[1]);
  kernel.line("$0 sum = 0;", value_type(x.dtype));
  kernel.loop("c", w.shape[1]);
  const Taps taps = loop_over_taps(kernel, window, output);
  const Indices in_x = with_leading(output[0], "first_channel + c", taps.in_input);
  kernel.line("sum += ($0 ? $1 : 0) * $2;", taps.is_inside,
              kernel.load(x, offset_in(x.shape, in_x)),
              kernel.load(w, offset_in(w.shape, with_leading(output[1], "c", taps.in_kernel))));
  kernel.close(window.rank() + 1);
  store_with_bias(node, kernel, y, output[1]);
}

// Each output element gathers from the input elements that would scatter to it.
void transposed_convolution(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand& w = node.input(1);
  const Window window = transposed_window(node, spatial_shape(w));
  const int64_t groups = group_count(node);
  require(x.shape[1] == w.shape[0], "the weights do not suit the input's channels");
  const Operand y =
      node.output(0, x.dtype, with_leading(x.shape[0], w.shape[1] * groups, window.output));

  Kernel& kernel = node.kernel(y.size());
  const Indices output = kernel.unravel(y.shape);
  const int64_t channels = w.shape[0] / groups;
  kernel.line("$0 sum = 0;", value_type(x.dtype));
  kernel.loop("c", channels);
  kernel.line("const i64 channel = $0 / $1 * $2 + c;", output[1], w.shape[1], channels);
  const Indices tap = kernel.loops("k", window.kernel);
  Indices in_x = {output[0], "channel"};
  for (size_t axis = 0; axis < window.rank(); ++axis) {
    const int64_t stride = window.strides[axis];
    kernel.line("const i64 p$0 = $1 + $2 - $3 * $4;", axis, output[axis + 2],
                window.pads_begin[axis], tap[axis], window.dilations[axis]);
    kernel.line("if (p$0 < 0 || p$0 % $1 != 0 || p$0 / $1 >= $2) continue;", axis, stride,
                window.input[axis]);
    in_x.push_back(code("p$0 / $1", axis, stride));
  }
  const Indices in_w = with_leading("channel", code("$0 % $1", output[1], w.shape[1]), tap);
  kernel.line("sum += $0 * $1;", kernel.load(x, offset_in(x.shape, in_x)),
              kernel.load(w, offset_in(w.shape, in_w)));
  kernel.close(window.rank() + 1);
  store_with_bias(node, kernel, y, output[1]);
}

}  // namespace

Operators convolution_operators() {
  return {{"Conv", 1, 22, convolution}, {"ConvTranspose", 1, 22, transposed_convolution}};
}

}  // namespace conformance::kernels

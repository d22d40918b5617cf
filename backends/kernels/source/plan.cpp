#include "backends/kernels/source/plan.h"

#include "backends/kernels/source/types.h"

namespace conformance::kernels {

Operand Plan::add_buffer(const std::string& name, DType dtype, Shape shape) {
  require_kernel_type(dtype);
  element_count(shape);  // throws for a negative length
  buffers.push_back({name, dtype, shape});
  return {dtype, std::move(shape), static_cast<int>(buffers.size()) - 1};
}

Operand Plan::add_given(const std::string& name, const Tensor& tensor) {
  Operand operand = add_buffer(name, tensor.dtype(), tensor.shape());
  buffers.back().given = tensor;
  return operand;
}

void Plan::add_launch(const Node& node, const Kernel& kernel) {
  if (kernel.threads() == 0) return;
  launches.push_back({.op = node.op,
                      .node = describe(node),
                      .source = kernel.definition(),
                      .threads = kernel.threads(),
                      .inputs = mapped(kernel.inputs(), &Operand::buffer),
                      .outputs = mapped(kernel.outputs(), &Operand::buffer)});
}

}  // namespace conformance::kernels

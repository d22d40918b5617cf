#include "backends/cudnn/lowering/lower.h"

#include <map>

#include "backends/cudnn/lowering/operators.h"

namespace conformance::cudnn {
namespace {

using Lowering = View (*)(Site&);

Lowering lowering_of(const Node& node) {
  static const std::map<std::string, Lowering> lowerings = {
      {"Add", lower_arithmetic},
      {"AveragePool", lower_pool},
      {"BatchNormalization", lower_batch_normalization},
      {"Clip", lower_clip},
      {"Constant", lower_constant},
      {"Conv", lower_convolution},
      {"ConvTranspose", lower_convolution},
      {"Elu", lower_activation},
      {"Flatten", lower_flatten},
      {"Gemm", lower_gemm},
      {"GlobalAveragePool", lower_global_pool},
      {"GlobalMaxPool", lower_global_pool},
      {"Identity", lower_identity},
      {"LRN", lower_lrn},
      {"LeakyRelu", lower_leaky_relu},
      {"LogSoftmax", lower_softmax},
      {"MatMul", lower_matmul},
      {"Max", lower_arithmetic},
      {"MaxPool", lower_pool},
      {"Min", lower_arithmetic},
      {"Mul", lower_arithmetic},
      {"ReduceL1", lower_reduction},
      {"ReduceL2", lower_reduction},
      {"ReduceMax", lower_reduction},
      {"ReduceMean", lower_reduction},
      {"ReduceMin", lower_reduction},
      {"ReduceProd", lower_reduction},
      {"ReduceSum", lower_reduction},
      {"ReduceSumSquare", lower_reduction},
      {"Relu", lower_activation},
      {"Reshape", lower_reshape},
      {"Sigmoid", lower_activation},
      {"Softmax", lower_softmax},
      {"Sqrt", lower_sqrt},
      {"Squeeze", lower_squeeze},
      {"Sub", lower_arithmetic},
      {"Sum", lower_arithmetic},
      {"Tanh", lower_activation},
      {"Unsqueeze", lower_unsqueeze},
  };
  const auto found = lowerings.find(node.op);
  require<Unsupported>(node.domain == kDefaultDomain && !node.function && found != lowerings.end(),
                       "{} is not mapped to cuDNN or cuBLAS", node.op);
  return found->second;
}

class GraphLowering {
 public:
  void add_tensor(const std::string& name, const Tensor& tensor) {
    views_[name] = {program_.buffers.size(), tensor.dtype(), tensor.shape()};
    program_.buffers.push_back({name, tensor.dtype(), tensor.shape(), tensor});
  }

  void add_node(const Node& node) {
    std::vector<std::optional<View>> inputs = mapped(node.inputs, [&](const std::string& name) {
      return name.empty() ? std::nullopt : std::optional(view_of(name));
    });
    const size_t first_new_buffer = program_.buffers.size();
    Site site(node, std::move(inputs), program_);
    const View output = lowering_of(node)(site);
    views_[node.outputs.at(0)] = output;
    if (output.buffer < first_new_buffer) return;
    // Findings then speak of the tensor as the model does.
    program_.buffers[output.buffer].name = node.outputs[0];
    program_.buffers[output.buffer].shape = output.shape;
  }

  Program finish(const Graph& graph) && {
    require<Unsupported>(!program_.steps.empty(), "the case leaves cuDNN nothing to compute");
    for (const ValueInfo& output : graph.outputs) program_.outputs.push_back(view_of(output.name));
    return std::move(program_);
  }

 private:
  const View& view_of(const std::string& name) const {
    const auto found = views_.find(name);
    require(found != views_.end(), "nothing defines '{}'", name);
    return found->second;
  }

  Program program_;
  std::map<std::string, View> views_;
};

}  // namespace

Program lower(const Model& model, const Values& inputs) {
  require<Unsupported>(model.beyond_spec.empty(), "{}", model.beyond_spec);
  const Graph& graph = model.graph;
  // A missing operator is the most telling reason, so it comes first.
  for (const Node& node : graph.nodes) lowering_of(node);
  require<Unsupported>(inputs.size() == graph.inputs.size(), "the case feeds {} to {}",
                       counted(inputs.size(), "value"), counted(graph.inputs.size(), "input"));

  GraphLowering lowering;
  for (const Initializer& constant : graph.initializers) {
    lowering.add_tensor(constant.name, constant.tensor);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    require<Unsupported>(inputs[i].is_tensor(), "cuDNN takes tensors, not {}", describe(inputs[i]));
    lowering.add_tensor(graph.inputs[i].name, inputs[i].tensor());
  }
  for (const Node& node : graph.nodes) {
    try {
      lowering.add_node(node);
    } catch (const Unsupported& error) {
      fail<Unsupported>("{}: {}", describe(node), error.what());
    } catch (const InvalidModel& error) {
      fail("{}: {}", describe(node), error.what());
    }
  }
  return std::move(lowering).finish(graph);
}

}  // namespace conformance::cudnn

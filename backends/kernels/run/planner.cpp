#include "backends/kernels/run/planner.h"

#include <algorithm>

#include "backends/kernels/operators/operators.h"
#include "reference/onnx_io/schemas.h"

namespace conformance::kernels {
namespace {

// ONNX builds some bodies from the types and shapes of the inputs, never from their values.
Values placeholders(const std::vector<Operand>& operands) {
  return mapped(operands, [](const Operand& operand) -> Value {
    if (!operand.exists()) return {};
    return TensorBuilder(operand.dtype, operand.shape).finish();
  });
}

}  // namespace

std::vector<Operand> Planner::add_model(const Graph& graph, const Values& inputs) {
  require_kernels(graph);
  require(inputs.size() == graph.inputs.size(), "the model takes {}",
          counted(std::ssize(graph.inputs), "input"));
  Operands operands;
  for (size_t i = 0; i < inputs.size(); ++i) {
    require<Unsupported>(inputs[i].is_tensor(), "kernels take tensors, not {}",
                         describe(inputs[i]));
    operands.push_back(plan_.add_given(graph.inputs[i].name, inputs[i].tensor()));
  }
  Operands outputs = add_graph(graph, operands);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::string& name = graph.outputs[i].name;
    require(outputs[i].exists(), "no node computes '{}'", name);
    if (plan_.buffers[outputs[i].buffer].given) outputs[i] = copy_of(outputs[i], name);
  }
  return outputs;
}

// Declines before anything is compiled.
void Planner::require_kernels(const Graph& graph) const {
  for (const Node& node : graph.nodes) {
    const bool has_body = node.function || node.origin;
    require<Unsupported>(user_kernels_.covers(node) || find_operator(node) != nullptr || has_body,
                         "no kernel for {}", node.op);
  }
}

Planner::Operands Planner::add_graph(const Graph& graph, const Operands& inputs) {
  std::map<std::string, Operand> scope;
  for (const Initializer& initializer : graph.initializers) {
    scope[initializer.name] = plan_.add_given(initializer.name, initializer.tensor);
  }
  for (size_t i = 0; i < std::min(inputs.size(), graph.inputs.size()); ++i) {
    scope[graph.inputs[i].name] = inputs[i];
  }
  for (const Node& node : graph.nodes) {
    Operands arguments = mapped(node.inputs, [&](const std::string& name) { return scope[name]; });
    try {
      Derived unused;
      const Operands results = user_kernels_.covers(node) ? add_users(graph, node, arguments)
                                                          : add_generated(node, arguments, unused);
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        if (!node.outputs[i].empty()) scope[node.outputs[i]] = results.at(i);
      }
    } catch (const Unsupported& error) {
      fail<Unsupported>("{}: {}", describe(node), error.what());
    } catch (const InvalidModel& error) {
      fail("{}: {}", describe(node), error.what());
    }
  }
  return mapped(graph.outputs, [&](const ValueInfo& output) { return scope[output.name]; });
}

Planner::Operands Planner::add_generated(const Node& node, const Operands& inputs,
                                         Derived& derived) {
  if (const Operator* op = node.function ? nullptr : find_operator(node)) {
    Lowering lowering(node, inputs, plan_, reader_);
    op->lower(lowering);
    derived = lowering.derived;
    return lowering.finish();
  }
  const std::shared_ptr<const Graph> body =
      node.function ? node.function : function_body(node, placeholders(inputs));
  require_kernels(*body);
  return add_graph(*body, inputs);
}

// The generator supplies the shapes. Nothing reads what its kernels write, so they never run.
Planner::Operands Planner::add_users(const Graph& graph, const Node& node, const Operands& inputs) {
  Derived derived;
  Operands models;
  try {
    models = add_generated(node, inputs, derived);
  } catch (const Unsupported&) {
    models = declared_outputs(graph, node);
  }
  Operands outputs(node.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (node.outputs[i].empty()) continue;
    outputs[i] = plan_.add_buffer(node.outputs[i], models.at(i).dtype, models[i].shape);
  }
  Launch launch = user_kernels_.launch_for(node, inputs, outputs, derived);
  if (launch.threads > 0) plan_.launches.push_back(std::move(launch));
  return outputs;
}

Planner::Operands Planner::declared_outputs(const Graph& graph, const Node& node) {
  Operands outputs(node.outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (node.outputs[i].empty()) continue;
    const auto found = std::ranges::find(graph.outputs, node.outputs[i], &ValueInfo::name);
    require<Unsupported>(
        found != graph.outputs.end() && found->type.shape &&
            std::ranges::count(*found->type.shape, -1) == 0,
        "the generator cannot work out the shape of '{}', and the model does not declare it",
        node.outputs[i]);
    outputs[i] = {found->type.dtype, *found->type.shape};
  }
  return outputs;
}

Operand Planner::copy_of(const Operand& operand, const std::string& name) {
  Operand copy = plan_.add_buffer(name, operand.dtype, operand.shape);
  Kernel kernel(copy.size());
  kernel.set_element(copy, "i", kernel.element(operand, "i"));
  plan_.add_launch({.name = name, .op = "Identity"}, kernel);
  return copy;
}

}  // namespace conformance::kernels

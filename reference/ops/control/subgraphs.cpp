
#include "reference/ops/control/bodies.h"
#include "reference/ops/control/control.h"

namespace conformance {
namespace {

// A body may take an optional and yield its element, or the other way round.
Value as_declared(const Value& value, const Type& declared) {
  const bool is_optional = value.kind() == ValueKind::Optional;
  if (declared.kind == ValueKind::Optional) return is_optional ? value : Value::optional(value);
  const bool unwraps = is_optional && declared.kind != ValueKind::None && !value.items().empty();
  return unwraps ? value.items()[0] : value;
}

std::string element_type_of(const Value& value) {
  return describe(value.kind() == ValueKind::Optional ? value.element_type() : value.type());
}

// Some exporters declare the iteration number and the condition with shape [1].
Tensor scalar_as_declared(DType dtype, int64_t value, const Type& declared) {
  return Tensor::of_integers(dtype, Shape(declared.shape ? declared.shape->size() : 0, 1), {value});
}

}  // namespace

Outputs if_then_else(const Call& call) {
  const Graph& then_branch = call.graph("then_branch");
  const Graph& else_branch = call.graph("else_branch");
  require_signature(then_branch, "then_branch", 0, call.output_count());
  require_signature(else_branch, "else_branch", 0, call.output_count());
  for (int64_t i = 0; i < call.output_count(); ++i) {
    const Type& a = then_branch.outputs[i].type;
    const Type& b = else_branch.outputs[i].type;
    require(a.dtype == b.dtype || a.dtype == DType::Undefined || b.dtype == DType::Undefined,
            "the branches give output {} different types", i);
  }
  return call.run(call.input_integer(0) != 0 ? then_branch : else_branch, {});
}

// Whether the body hands its condition back untouched, as exporters write a `for` loop.
bool keeps_condition(const Graph& body) {
  std::string_view name = body.outputs[0].name;
  for (int64_t i = std::ssize(body.nodes) - 1; i >= 0; --i) {
    const Node& node = body.nodes[i];
    const bool is_copy = node.op == "Identity" && node.domain.empty() && !node.function &&
                         node.inputs.size() == 1 && node.outputs.size() == 1;
    if (is_copy && node.outputs[0] == name) name = node.inputs[0];
  }
  return name == body.inputs[1].name;
}

Outputs loop(const Call& call) {
  const Graph& body = call.graph("body");
  Values carried;
  for (int64_t i = 2; i < call.input_count(); ++i) carried.push_back(call.value(i));
  const int64_t count = std::ssize(carried);
  require_signature(body, "the body", 2 + count, 1 + call.output_count());
  ScanOutputs scan_outputs(call, body, 1 + count);

  const int64_t trips = call.has_input(0) ? call.input_integer(0) : INT64_MAX;
  // Without the input, the text says that the body's condition is ignored.
  const bool obeys_condition = call.has_input(1);
  bool condition = !obeys_condition || call.input_integer(1) != 0;
  if (!obeys_condition || (condition && keeps_condition(body)))
    require_iterations_within_limit(trips);

  const auto arguments = [&](int64_t iteration) {
    Values values{scalar_as_declared(DType::Int64, iteration, body.inputs[0].type),
                  scalar_as_declared(DType::Bool, condition ? 1 : 0, body.inputs[1].type)};
    for (int64_t i = 0; i < count; ++i) {
      values.push_back(as_declared(carried[i], body.inputs[2 + i].type));
    }
    return values;
  };
  for (int64_t iteration = 0; iteration < trips && (condition || !obeys_condition); ++iteration) {
    require_iterations_within_limit(iteration + 1);
    const Values yielded = call.run(body, arguments(iteration));
    const Tensor& goes_on = yielded[0].tensor();
    require(goes_on.dtype() == DType::Bool && goes_on.size() == 1,
            "the body's condition must be one bool, not {}", describe(goes_on));
    condition = goes_on.integer(0) != 0;
    if (goes_on.has_errors() && iteration + 1 < trips) call.mark_unbounded();
    if (goes_on.is_random()) call.mark_random();
    for (int64_t i = 0; i < count; ++i) {
      require(element_type_of(yielded[1 + i]) == element_type_of(carried[i]),
              "loop variable {} changes its type", i);
      carried[i] = yielded[1 + i];
    }
    scan_outputs.append(yielded);
  }

  Outputs outputs;
  for (int64_t i = 0; i < count; ++i) {
    outputs.push_back(as_declared(carried[i], body.outputs[1 + i].type));
  }
  for (const Tensor& whole : scan_outputs.stacked([&] { return arguments(0); })) {
    outputs.emplace_back(whole);
  }
  return outputs;
}

Outputs sequence_map(const Call& call) {
  const Graph& body = call.graph("body");
  require_signature(body, "the body", call.input_count(), call.output_count());
  const size_t length = call.value(0).items().size();
  for (int64_t i = 1; i < call.input_count(); ++i) {
    require(call.value(i).is_tensor() || call.value(i).items().size() == length,
            "the sequences must have the same length");
  }

  std::vector<Values> columns(body.outputs.size());
  for (size_t sample = 0; sample < length; ++sample) {
    Values arguments;
    for (const Value& input : call.values()) {
      arguments.push_back(input.is_tensor() ? input : input.items()[sample]);
    }
    const Values yielded = call.run(body, std::move(arguments));
    for (size_t k = 0; k < columns.size(); ++k) columns[k].emplace_back(yielded[k].tensor());
  }

  Outputs outputs;
  for (size_t k = 0; k < columns.size(); ++k) {
    const DType dtype = length == 0 ? body.outputs[k].type.dtype : columns[k][0].tensor().dtype();
    require<Unsupported>(dtype != DType::Undefined,
                         "the sequence is empty, and the type of '{}' is not declared",
                         body.outputs[k].name);
    outputs.push_back(Value::sequence(Type::of_tensor(dtype), std::move(columns[k])));
  }
  return outputs;
}

}  // namespace conformance

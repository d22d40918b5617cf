#include "reference/exec/type_check.h"

#include <algorithm>

#include "reference/core/require.h"

namespace conformance {
namespace {

bool allows(const Schema::Parameter& parameter, const Value& value) {
  if (value.is_tensor()) {
    return (parameter.tensor_types >> static_cast<int>(value.tensor().dtype()) & 1U) != 0;
  }
  return std::ranges::binary_search(parameter.other_types, describe(value.type()));
}

bool have_same_type(const Value& a, const Value& b) {
  if (a.is_tensor() && b.is_tensor()) return a.tensor().dtype() == b.tensor().dtype();
  return describe(a.type()) == describe(b.type());
}

}  // namespace

void TypeCheck::check_inputs(const Values& inputs) {
  if (schema_ == nullptr) return;
  for (size_t i = 0; i < schema_->inputs.size(); ++i) {
    const Schema::Parameter& parameter = schema_->inputs[i];
    const bool is_given = i < inputs.size() && !inputs[i].is_none();
    require(is_given || parameter.is_optional || parameter.is_variadic, "input '{}' is required",
            parameter.name);
  }
  check("input", inputs, schema_->inputs);
}

void TypeCheck::check_outputs(const Values& outputs) {
  if (schema_ != nullptr) check("output", outputs, schema_->outputs);
}

void TypeCheck::check(std::string_view role, const Values& values,
                      const std::vector<Schema::Parameter>& parameters) {
  const bool is_open_ended = !parameters.empty() && parameters.back().is_variadic;
  if (!is_open_ended && values.size() > parameters.size()) {
    fail("it has at most {}, not {}", counted(std::ssize(parameters), role), values.size());
  }
  for (size_t i = 0; i < values.size(); ++i) {
    if (!values[i].is_none()) bind(role, parameters[std::min(i, parameters.size() - 1)], values[i]);
  }
}

void TypeCheck::bind(std::string_view role, const Schema::Parameter& parameter,
                     const Value& value) {
  if (!allows(parameter, value)) {
    fail("{} '{}' may not be {}", role, parameter.name, describe(value.type()));
  }
  if (!parameter.is_homogeneous) return;
  const auto earlier = std::ranges::find_if(bindings_, [&](const Binding& binding) {
    return binding.parameter->type_name == parameter.type_name;
  });
  if (earlier == bindings_.end()) return bindings_.push_back({&parameter, &value});
  if (!have_same_type(*earlier->value, value)) {
    fail("{} '{}' is {}, but must have the type of '{}', {}", role, parameter.name,
         describe(value.type()), earlier->parameter->name, describe(earlier->value->type()));
  }
}

}  // namespace conformance

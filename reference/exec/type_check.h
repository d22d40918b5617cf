#pragma once

#include <string_view>
#include <vector>

#include "reference/core/schema.h"

namespace conformance {

// Holds one execution of a node to its schema's type constraints. Throws InvalidModel.
class TypeCheck {
 public:
  explicit TypeCheck(const Node& node) : schema_(node.schema) {}

  void check_inputs(const Values& inputs);
  void check_outputs(const Values& outputs);

 private:
  struct Binding {
    const Schema::Parameter* parameter;
    const Value* value;
  };

  void check(std::string_view role, const Values& values,
             const std::vector<Schema::Parameter>& parameters);
  void bind(std::string_view role, const Schema::Parameter& parameter, const Value& value);

  const Schema* schema_;
  std::vector<Binding> bindings_;
};

}  // namespace conformance

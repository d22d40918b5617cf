#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "reference/core/graph.h"
#include "reference/core/schema.h"

namespace conformance {

// The version of an operator that is in force at `opset`; null if ONNX defines none.
const Schema* find_schema(std::string_view domain, std::string_view op, int opset);

// Every version of every operator, sorted by domain, name and version.
std::vector<const Schema*> all_schemas();

// 0 for a domain that ONNX does not define.
int latest_opset(std::string_view domain);

// With a default or without.
bool defines_attribute(const Schema& schema, const std::string& name);
bool has_function_body(const Schema& schema);

// ONNX's definition of a node in terms of other operators, for these inputs.
// Throws Unsupported if it has none.
std::shared_ptr<const Graph> function_body(const Node& node, const Values& inputs);

}  // namespace conformance

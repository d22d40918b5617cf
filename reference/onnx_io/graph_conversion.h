#pragma once

// From ONNX's graph protos to our Graph. Private to onnx_io.

#include <map>
#include <memory>
#include <string>

#include "reference/core/graph.h"
#include "reference/onnx_io/protos.h"

namespace conformance {

using Opsets = std::map<std::string, int>;

struct NodeOrigin {
  onnx::NodeProto proto;
  Opsets opsets;
};

// Resolves each node's version, and expands calls of model-local functions.
Model model_from_proto(const onnx::ModelProto& proto);

// For attributes that hold no graph.
Attribute attribute_from_proto(const onnx::AttributeProto& proto);

// The body of `function` with the attributes of `caller` filled in.
std::shared_ptr<const Graph> instantiate_function(const onnx::FunctionProto& function,
                                                  const NodeOrigin& caller);

}  // namespace conformance

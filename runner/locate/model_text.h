#pragma once

// Models in words that follow ONNX's text syntax. They are for people: long lists are cut short.

#include <string>

#include "reference/core/graph.h"

namespace conformance {

// "y = MaxPool <kernel_shape = [2, 2]> (x)"
std::string node_text(const Node& node);

// "float[2] x = {1, -0.5}"
std::string value_text(const std::string& name, const Value& value);

}  // namespace conformance

#pragma once

#include <string>

#include "reference/core/graph.h"

namespace conformance {

// A ModelProto of the lowest IR version that fits. Of a node it needs only `op`, `inputs`,
// `outputs` and `attributes`; one of another domain also needs `domain` and `opset`. `opset` is
// that of the default domain. The same graph always gives the same bytes.
std::string serialize_model(const Graph& graph, int opset);

inline std::string serialize_model(const Model& model) {
  return serialize_model(model.graph, model.opset);
}

}  // namespace conformance

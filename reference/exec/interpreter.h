#pragma once

#include <map>
#include <string_view>

#include "reference/exec/registry.h"
#include "reference/exec/run.h"

namespace conformance {

// Throws InvalidModel unless the inputs have the declared types and shapes, with each symbolic
// dimension the same wherever it is named.
void check_inputs(const Graph& graph, const Values& inputs);

// The same, and gives the length of each symbolic dimension.
std::map<std::string_view, int64_t> symbolic_lengths(const Graph& graph, const Values& inputs);

// Runs a model with the kernels of `registry`. Throws InvalidModel, Unsupported, LimitExceeded or
// Cancelled; the first three name the node.
RunResult interpret(const Registry& registry, const Model& model, Values inputs,
                    const RunOptions& options);

}  // namespace conformance

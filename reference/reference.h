#pragma once

// The reference executor as a library. See docs/library.md.

#include "reference/core/errors.h"
#include "reference/core/limits.h"
#include "reference/exec/interpreter.h"
#include "reference/onnx_io/model_io.h"
#include "reference/onnx_io/value_io.h"

namespace conformance {

// Every operator of the reference.
const Registry& builtin_registry();

// Runs a model on one value for each of model.graph.inputs.
RunResult run_reference(const Model& model, Values inputs, const RunOptions& options = {});

}  // namespace conformance

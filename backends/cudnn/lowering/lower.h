#pragma once

#include "backends/cudnn/lowering/program.h"
#include "reference/core/graph.h"

namespace conformance::cudnn {

// The calls that compute a model for these inputs. Pure: it reads shapes, attributes and lists of
// axes, and computes no element. Throws Unsupported, with the reason, for what the libraries
// cannot express.
Program lower(const Model& model, const Values& inputs);

}  // namespace conformance::cudnn

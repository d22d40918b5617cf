#pragma once

#include <optional>

#include "reference/core/graph.h"

namespace conformance {

// A copy in which each BatchNormalization after a Conv has moved its factor into that Conv's
// weights, as optimisers do before any weight is rounded. Nothing if there is no such pair.
std::optional<Model> with_batch_norms_folded(const Model& model);

}  // namespace conformance

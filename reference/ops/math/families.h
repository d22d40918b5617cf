#pragma once

#include "reference/exec/registry.h"

namespace conformance {

void register_activations(Registry& registry);
void register_arithmetic(Registry& registry);
void register_casts(Registry& registry);
void register_elementary_functions(Registry& registry);
void register_lane_operators(Registry& registry);
void register_logic(Registry& registry);
void register_quantization(Registry& registry);
void register_reductions(Registry& registry);
void register_variadic_operators(Registry& registry);

}  // namespace conformance

#include "reference/ops/families.h"
#include "reference/ops/math/families.h"

namespace conformance {

void register_math_operators(Registry& registry) {
  register_activations(registry);
  register_arithmetic(registry);
  register_casts(registry);
  register_elementary_functions(registry);
  register_lane_operators(registry);
  register_logic(registry);
  register_quantization(registry);
  register_reductions(registry);
  register_variadic_operators(registry);
}

}  // namespace conformance

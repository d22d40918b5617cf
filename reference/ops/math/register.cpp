#include "reference/ops/families.h"

namespace conformance {

void register_math_operators(Registry& /*registry*/) {}

}  // namespace conformance

#include "reference/ops/families.h"

namespace conformance {

void register_tensor_operators(Registry& /*registry*/) {}

}  // namespace conformance

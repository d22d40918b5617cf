#include "reference/ops/families.h"

namespace conformance {

void register_control_operators(Registry& /*registry*/) {}

}  // namespace conformance

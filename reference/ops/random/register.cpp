#include "reference/ops/families.h"

namespace conformance {

void register_random_operators(Registry& /*registry*/) {}

}  // namespace conformance

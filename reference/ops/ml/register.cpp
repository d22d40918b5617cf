#include "reference/ops/families.h"

namespace conformance {

void register_ml_operators(Registry& /*registry*/) {}

}  // namespace conformance

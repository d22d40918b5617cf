#include "reference/ops/families.h"

namespace conformance {

void register_training_operators(Registry& /*registry*/) {}

}  // namespace conformance

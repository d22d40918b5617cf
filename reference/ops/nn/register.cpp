#include "reference/ops/families.h"

namespace conformance {

void register_nn_operators(Registry& /*registry*/) {}

}  // namespace conformance

#include "reference/ops/families.h"

namespace conformance {

void register_signal_operators(Registry& /*registry*/) {}

}  // namespace conformance

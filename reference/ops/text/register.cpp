#include "reference/ops/families.h"

namespace conformance {

void register_text_operators(Registry& /*registry*/) {}

}  // namespace conformance

#include "reference/ops/families.h"

namespace conformance {

void register_image_operators(Registry& /*registry*/) {}

}  // namespace conformance

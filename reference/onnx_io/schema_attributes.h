#pragma once

#include <string_view>

#include "reference/core/schema.h"

namespace conformance {

// Whether this version of the operator has the attribute, with a default or without.
bool has_attribute(const Schema& schema, std::string_view name);

}  // namespace conformance

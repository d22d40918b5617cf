#pragma once

#include <string>
#include <string_view>

#include "support/text.h"

namespace conformance {

// The known name with the fewest edits from `typed`; empty if none is known.
std::string nearest_name(std::string_view typed, const Strings& known);

// "unknown key 'sutes'; did you mean 'suites'? Known: ..."
std::string unknown_name_message(std::string_view what, std::string_view typed,
                                 const Strings& known);

}  // namespace conformance

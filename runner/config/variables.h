#pragma once

#include <string>

#include "support/json/json_view.h"
#include "support/text.h"

namespace conformance {

// Replaces ${NAME} and ${NAME:-default} in every string of a config; "$${" gives a plain "${".
// Returns the variables that were set and read. Throws UsageError for one that is needed and unset.
StringMap expand_variables(Json& json, const fs::path& file);

// Whether a variable's name suggests that its value must stay out of reports.
bool is_secret(const std::string& name);

}  // namespace conformance

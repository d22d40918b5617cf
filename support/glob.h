#pragma once

#include <string>
#include <string_view>

namespace conformance {

// A shell pattern (*, ?, [...]) against a whole name. A name also matches itself, whatever it
// holds.
bool glob_matches(const std::string& pattern, const std::string& name);

bool is_glob(std::string_view pattern);

// A pattern that matches only `name`.
std::string glob_escape(std::string_view name);

}  // namespace conformance

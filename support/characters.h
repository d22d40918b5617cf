#pragma once

// What is safe to show of a name or message that came from outside.

#include "support/text.h"

namespace conformance {

// Whether it has no control character, nor anything else that printable() would spell out.
bool is_plain_text(std::string_view text);

// For a terminal: control characters are spelt out, so that they cannot steer it. With `indent`,
// line breaks stay, and each is followed by it.
std::string printable(std::string_view text, std::string_view indent = {});

// For a document: valid UTF-8 without control characters, apart from line feeds and tabs.
std::string clean_text(std::string_view text);

// The first line, cleaned, and cut with "..." if it is longer than `most_bytes`.
std::string one_line(std::string_view text, size_t most_bytes = 200);

// A file's name as JSON can hold it: each byte that is not UTF-8 becomes as in "%E9", or whatever
// else `spelling` makes of it.
std::string as_utf8(std::string_view name, fmt::format_string<uint8_t> spelling = "%{:02X}");

}  // namespace conformance

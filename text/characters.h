#pragma once

// What is safe to show of a name or message that came from outside.

#include <string>
#include <string_view>

namespace conformance {

struct Character {
  std::string_view bytes;
  // False for a byte that is not UTF-8, a control character (tabs and line breaks too), a mark
  // that reorders the text around it, and what XML forbids.
  bool is_plain;
  bool is_blank;
};

// Removes the first character from a text that is not empty.
Character take_character(std::string_view& text);

bool is_plain_text(std::string_view text);

// Whether `text` starts like "##[" or "##vso[", which CI systems obey anywhere in a log.
bool starts_log_command(std::string_view text);

// A file's name as JSON can hold it: each byte that is not UTF-8 becomes as in "%E9".
std::string as_utf8(std::string_view name);

}  // namespace conformance

#pragma once

// As much of JSON5 as a file of names and flags can use, and edits that keep its layout.

#include <string>
#include <string_view>
#include <vector>

namespace conformance::json5 {

struct Token {
  enum class Kind { String, Word, Mark, Comment };
  Kind kind;
  size_t begin;
  size_t end;
  std::string text;  // for a string, what JSON would have between its quotes

  bool is(char mark) const { return kind == Kind::Mark && text[0] == mark; }
};
using Tokens = std::vector<Token>;

// For edits in place, which a JSON library cannot make.
Tokens tokens_and_comments(std::string_view text);

// Quotes bare keys and respells strings, line for line. Comments and trailing commas stay.
std::string to_json(std::string_view text);

// Whether the outermost object has this key. The text need not be valid.
bool has_key(std::string_view text, std::string_view key);

// These edit a list of strings in the outermost object of a valid text.

// Adds `item` after the one that it follows in sorted order, and the list if it is missing.
void add_to_list(std::string& text, const std::string& key, const std::string& item);
// Removes every copy of `item`, and no comment.
void remove_from_list(std::string& text, const std::string& key, const std::string& item);

}  // namespace conformance::json5

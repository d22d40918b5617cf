#include "support/characters.h"

#include <utf8proc.h>

#include <algorithm>

namespace conformance {
namespace {

bool is_plain(int32_t code) {
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  const bool is_mark = code == 0x061C || code == 0x200E || code == 0x200F;
  const bool is_override = (0x202A <= code && code <= 0x202E) || (0x2066 <= code && code <= 0x2069);
  return property.category != UTF8PROC_CATEGORY_CC && property.category != UTF8PROC_CATEGORY_ZL &&
         property.category != UTF8PROC_CATEGORY_ZP && !is_mark && !is_override &&
         (code | 1) != 0xFFFF;
}

struct Character {
  std::string_view bytes;
  // False for a byte that is not UTF-8, a control character (tabs and line breaks too), a mark
  // that reorders the text around it, and what XML forbids.
  bool is_plain;
  bool is_blank;
};

// Removes the first character from a text that is not empty.
Character take_character(std::string_view& text) {
  int32_t code = 0;
  const auto length =
      utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  const bool is_valid = length > 0;
  const Character character{
      text.substr(0, is_valid ? length : 1), is_valid && is_plain(code),
      is_valid && (code == '\t' || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS)};
  text.remove_prefix(character.bytes.size());
  return character;
}

// As "##[" or "##vso[", which CI systems obey anywhere in a log.
bool starts_log_command(std::string_view text) {
  if (!text.starts_with("##")) return false;
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 2);
  return end != std::string_view::npos && text[end] == '[';
}

}  // namespace

bool is_plain_text(std::string_view text) {
  while (!text.empty()) {
    if (starts_log_command(text) || !take_character(text).is_plain) return false;
  }
  return true;
}

std::string as_utf8(std::string_view name, fmt::format_string<uint8_t> spelling) {
  std::string valid(name.begin(), std::ranges::find_if(name, [](uint8_t c) { return c >= 0x80; }));
  for (name.remove_prefix(valid.size()); !name.empty();) {
    const std::string_view bytes = take_character(name).bytes;
    const bool is_stray = bytes.size() == 1 && (bytes[0] & 0x80) != 0;
    valid += is_stray ? fmt::format(spelling, static_cast<uint8_t>(bytes[0])) : bytes;
  }
  return valid;
}

std::string printable(std::string_view text, std::string_view indent) {
  std::string safe;
  bool is_line_start = true;
  while (!text.empty()) {
    // GitHub obeys a line that starts with "::", indented or not.
    const bool is_command = starts_log_command(text) || (is_line_start && text.starts_with("::"));
    const auto [bytes, is_plain, is_blank] = take_character(text);
    is_line_start = bytes == "\n" || (is_line_start && is_blank);
    if (bytes == "\n" && !indent.empty()) {
      safe.append("\n").append(indent);
    } else if ((is_plain || bytes == "\t") && !is_command) {
      safe += bytes;
    } else {
      for (const unsigned char c : bytes) safe += fmt::format("\\x{:02x}", c);
    }
  }
  return safe;
}

std::string clean_text(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.is_plain || character.bytes == "\n" || character.bytes == "\t") {
      clean += character.bytes;
    } else if (character.bytes != "\r") {
      clean += "\uFFFD";
    }
  }
  return clean;
}

std::string one_line(std::string_view text, size_t most_bytes) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  std::string line = clean_text(text.substr(0, text.find('\n')));
  if (line.size() <= most_bytes) return line;
  while ((line[most_bytes] & 0xC0) == 0x80) --most_bytes;  // inside a character
  return line.substr(0, most_bytes) + "...";
}

}  // namespace conformance

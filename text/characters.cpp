#include "text/characters.h"

#include <utf8proc.h>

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

}  // namespace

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

bool is_plain_text(std::string_view text) {
  while (!text.empty()) {
    if (starts_log_command(text) || !take_character(text).is_plain) return false;
  }
  return true;
}

bool starts_log_command(std::string_view text) {
  if (!text.starts_with("##")) return false;
  const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", 2);
  return end != std::string_view::npos && text[end] == '[';
}

std::string as_utf8(std::string_view name) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  std::string valid;
  while (!name.empty()) {
    const std::string_view bytes = take_character(name).bytes;
    const unsigned char first = bytes[0];
    if (bytes.size() == 1 && first >= 0x80) {
      valid += {'%', kHex[first >> 4], kHex[first & 15]};
    } else {
      valid += bytes;
    }
  }
  return valid;
}

}  // namespace conformance

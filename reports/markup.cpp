#include "reports/markup.h"

#include <algorithm>

#include <cctype>
#include "reference/core/text.h"
#include "text/characters.h"

namespace conformance {
namespace {

constexpr std::string_view kReplacementCharacter = "\xEF\xBF\xBD";

std::string escape_xml(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char c : clean_text(text)) {
    escaped += special.find(c) == std::string_view::npos ? concat(c) : concat("&#", int{c}, ";");
  }
  return escaped;
}

std::string fence_around(const std::string& text, std::string fence) {
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence;
}

}  // namespace

std::string clean_text(std::string_view text) {
  std::string clean;
  while (!text.empty()) {
    const Character character = take_character(text);
    if (character.is_plain || character.bytes == "\n" || character.bytes == "\t") {
      clean += character.bytes;
    } else if (character.bytes != "\r") {
      clean += kReplacementCharacter;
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

std::string xml_text(std::string_view text) { return escape_xml(text, "<>&"); }

std::string xml_attribute(std::string_view text) { return escape_xml(text, "<>&\"\n\t"); }

std::string markdown_code(std::string_view text) {
  const std::string line = one_line(text, 400);
  if (line.empty()) return "";
  const std::string fence = fence_around(line, "`");
  const std::string_view gap = fence.size() > 1 ? " " : "";
  return concat(fence, gap, line, gap, fence);
}

std::string markdown_text(std::string_view text) {
  const bool is_inert = std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view(" _-+").find(c) != std::string_view::npos;
  });
  return is_inert ? one_line(text) : markdown_code(text);
}

std::string markdown_block(std::string_view text) {
  const std::string clean = clean_text(text);
  const std::string fence = fence_around(clean, "```");
  return concat(fence, "\n", clean, "\n", fence, "\n\n");
}

std::string markdown_table(const Strings& header, const std::vector<Strings>& rows,
                           size_t most_rows, size_t not_given) {
  std::string table;
  const auto add_row = [&](const Strings& cells) {
    for (const std::string& cell : cells) {
      table += "| ";
      // A bar ends the cell even inside a code span.
      for (const char c : cell) table += c == '|' ? "\\|" : concat(c);
      table += ' ';
    }
    table += "|\n";
  };
  add_row(header);
  add_row(Strings(header.size(), "---"));
  const size_t shown = std::min(rows.size(), most_rows);
  for (size_t i = 0; i < shown; ++i) add_row(rows[i]);
  const size_t rest = rows.size() - shown + not_given;
  if (rest > 0) table += concat("\nAnd ", rest, " more.\n");
  return table + '\n';
}

}  // namespace conformance

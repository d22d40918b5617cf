#include "reports/text_table.h"

#include <algorithm>
#include "text/characters.h"

namespace conformance {
namespace {

size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text, std::string_view indent) {
  constexpr std::string_view kHex = "0123456789abcdef";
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
      for (const unsigned char c : bytes) safe += {'\\', 'x', kHex[c >> 4], kHex[c & 15]};
    }
  }
  return safe;
}

std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::string_view alignment, std::string_view indent) {
  std::vector<std::string> lines(rows.size(), std::string(indent));
  for (size_t column = 0; column < alignment.size(); ++column) {
    size_t width = 0;
    for (size_t row = 1; row < rows.size(); ++row) {
      width = std::max(width, character_count(rows[row][column]));
    }
    if (width == 0) continue;
    width = std::max(width, character_count(rows[0][column]));
    for (size_t row = 0; row < rows.size(); ++row) {
      const std::string& cell = rows[row][column];
      const std::string gap(width - character_count(cell), ' ');
      lines[row] += (alignment[column] == 'r' ? gap + cell : cell + gap) + "  ";
    }
  }
  std::string table;
  for (const std::string& line : lines)
    table += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  return table;
}

}  // namespace conformance

#include "reports/text_table.h"

#include <algorithm>

namespace conformance {
namespace {

size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text, std::string_view indent) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string safe;
  unsigned char previous = 0;
  for (const unsigned char c : text) {
    const bool is_c1_control = previous == 0xC2 && c >= 0x80 && c < 0xA0;
    if (is_c1_control) safe.pop_back();
    if (c == '\n' && !indent.empty()) {
      safe.append("\n").append(indent);
    } else if ((c < ' ' && c != '\t') || c == 0x7F || is_c1_control) {
      safe += {'\\', 'x', kHex[c >> 4], kHex[c & 15]};
    } else {
      safe += static_cast<char>(c);
    }
    previous = c;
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

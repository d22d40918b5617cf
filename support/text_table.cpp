#include "support/text_table.h"

#include <algorithm>

namespace conformance {
namespace {

size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string format_table(const std::vector<Strings>& rows, std::string_view alignment,
                         std::string_view indent) {
  Strings lines(rows.size(), std::string(indent));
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

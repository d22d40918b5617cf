#include "reports/markdown_syntax.h"

#include <algorithm>
#include <cctype>

#include "support/characters.h"
#include "support/text.h"

namespace conformance {
namespace {

std::string fence_around(const std::string& text, std::string fence) {
  while (text.find(fence) != std::string::npos) fence += '`';
  return fence;
}

}  // namespace

std::string markdown_code(std::string_view text) {
  const std::string line = one_line(text, 400);
  if (line.empty()) return "";
  const std::string fence = fence_around(line, "`");
  const std::string_view gap = fence.size() > 1 ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, gap, line);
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
  return fmt::format("{}\n{}\n{}\n\n", fence, clean, fence);
}

std::string markdown_table(const Strings& header, const std::vector<Strings>& rows,
                           size_t most_rows, size_t not_given) {
  std::string table;
  const auto add_row = [&](const Strings& cells) {
    // A bar ends the cell even inside a code span.
    for (const std::string& cell : cells) table += "| " + replace_all(cell, "|", "\\|") + " ";
    table += "|\n";
  };
  add_row(header);
  add_row(Strings(header.size(), "---"));
  const size_t shown = std::min(rows.size(), most_rows);
  for (size_t i = 0; i < shown; ++i) add_row(rows[i]);
  const size_t rest = rows.size() - shown + not_given;
  if (rest > 0) table += fmt::format("\nAnd {} more.\n", rest);
  return table + '\n';
}

}  // namespace conformance

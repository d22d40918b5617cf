#pragma once

// Names and messages come from models and backends. These keep them text in Markdown.

#include <string>
#include <string_view>

#include "support/text.h"

namespace conformance {

// One line as a code span, in which links, mentions and HTML have no effect.
std::string markdown_code(std::string_view text);
// Ordinary words as they are, and anything else as a code span.
std::string markdown_text(std::string_view text);
std::string markdown_block(std::string_view text);

constexpr size_t kTableRows = 20;

// Cells are Markdown already. Rows past `most_rows` are only counted, with the `not_given` ones.
std::string markdown_table(const Strings& header, const std::vector<Strings>& rows,
                           size_t most_rows = kTableRows, size_t not_given = 0);

}  // namespace conformance

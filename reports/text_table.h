#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace conformance {

// Text from models and backends with its control characters spelt out, so that it cannot steer a
// terminal. With `indent`, line breaks stay, and each is followed by it.
std::string printable(std::string_view text, std::string_view indent = {});

// Aligned columns. `alignment` has an 'l' or an 'r' for each. A column with nothing below its
// heading, which is the first row, is left out.
std::string format_table(const std::vector<std::vector<std::string>>& rows,
                         std::string_view alignment, std::string_view indent = {});

}  // namespace conformance

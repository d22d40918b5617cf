#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text.h"

namespace conformance {

// Aligned columns. `alignment` has an 'l' or an 'r' for each. A column with nothing below its
// heading, which is the first row, is left out.
std::string format_table(const std::vector<Strings>& rows, std::string_view alignment,
                         std::string_view indent = {});

}  // namespace conformance

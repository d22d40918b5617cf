#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace conformance {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

// The shortest text that reads back as the same number, with "NaN" and "Infinity" as in reports.
// Stored reports hold such text, and are compared by it.
std::string number_text(double value);
std::string number_text(float value);

std::string join(const Strings& parts, std::string_view separator);

// An empty text has no parts.
std::vector<std::string_view> split_at(std::string_view text, char separator);

std::string replace_all(std::string text, std::string_view part, std::string_view replacement);

// "1 case", "2 cases"
std::string counted(int64_t count, std::string_view noun);

}  // namespace conformance

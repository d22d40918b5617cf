#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace conformance {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

// The result of `function` for each of `items`, in their order.
template <typename Items, typename Function>
auto mapped(Items&& items, const Function& function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *std::begin(items)))>> results;
  if constexpr (requires { std::size(items); }) results.reserve(std::size(items));
  for (auto&& item : items) results.push_back(std::invoke(function, item));
  return results;
}

// The shortest text that reads back as the same number, with "NaN" and "Infinity" as in reports.
// Stored reports hold such text, and are compared by it.
std::string number_text(double value);
std::string number_text(float value);

std::string join(const Strings& parts, std::string_view separator);

// An empty text has no parts.
std::vector<std::string_view> split_at(std::string_view text, char separator);

std::string replace_all(std::string text, std::string_view part, std::string_view replacement);

// Nothing unless the whole text is a number of this type.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

// "1 case", "2 cases"
std::string counted(int64_t count, std::string_view noun);

}  // namespace conformance

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace conformance {

// The shortest text that reads back as the same number.
std::string number_text(double value);
std::string number_text(float value);

// "[2, 3]"
std::string list_text(const std::vector<int64_t>& values);

std::string join(const std::vector<std::string>& parts, std::string_view separator);

// Joins strings, numbers and shapes. Far cheaper to compile than <format> or <sstream>.
template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  [[maybe_unused]] const auto append = [&text]<typename Part>(const Part& part) {
    if constexpr (std::is_floating_point_v<Part>) {
      text += number_text(part);
    } else if constexpr (std::is_integral_v<Part> && !std::is_same_v<Part, char>) {
      text += std::to_string(part);
    } else if constexpr (std::is_same_v<Part, std::vector<int64_t>>) {
      text += list_text(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

// "1 case", "2 cases"
std::string counted(int64_t count, std::string_view noun);

}  // namespace conformance

#include "support/unknown_names.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include "support/text.h"

namespace conformance {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const bool is_same = std::tolower(letter) == std::tolower(static_cast<unsigned char>(b[j]));
      const size_t best = std::min({diagonal + (is_same ? 0 : 1), row[j] + 1, row[j + 1] + 1});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

}  // namespace

std::string nearest_name(std::string_view typed, const Strings& known) {
  // "timeout" means "timeout_seconds", however many letters it lacks.
  const auto distance = [&](const std::string& name) {
    const size_t edits = edit_distance(typed, name);
    const bool is_part =
        typed.size() > 2 && (name.find(typed) != std::string::npos || typed.starts_with(name));
    return std::pair(is_part ? std::min<size_t>(edits, 1) : edits, edits);
  };
  return known.empty() ? "" : *std::ranges::min_element(known, {}, distance);
}

std::string unknown_name_message(std::string_view what, std::string_view typed,
                                 const Strings& known) {
  constexpr size_t kMostListed = 20;
  std::string message = fmt::format("unknown {} '{}'", what, typed);
  if (known.empty()) return message;
  message += fmt::format("; did you mean '{}'?", nearest_name(typed, known));
  return known.size() > kMostListed ? message
                                    : fmt::format("{} Known: {}", message, join(known, ", "));
}

}  // namespace conformance

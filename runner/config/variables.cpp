#include "runner/config/variables.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "reference/core/require.h"

namespace conformance {
namespace {

class Expander {
 public:
  explicit Expander(const fs::path& file) : file_(file) {}

  StringMap read;

  void expand(Json& json, const std::string& place) {
    if (json.is_string()) {
      place_ = fmt::format("{}: {}", file_.string(), place);
      const std::string& text = json.get_ref<const std::string&>();
      // A path or an argument would end there.
      require<UsageError>(text.find('\0') == std::string::npos, "{} holds a NUL; remove it",
                          place_);
      json = expand(std::string_view(text));
    }
    if (!json.is_structured()) return;
    for (const auto& [key, item] : json.items()) {
      expand(item, json.is_array() ? fmt::format("{}[{}]", place, key)
                                   : fmt::format("{}{}{}", place, place.empty() ? "" : ".", key));
    }
  }

 private:
  std::string expand(std::string_view text) {
    std::string result;
    while (!text.empty()) {
      if (text.starts_with("$${")) {
        result += "${";
        text.remove_prefix(3);
      } else if (text.starts_with("${")) {
        const size_t close = closing_brace(text);
        result += value_of(text.substr(2, close - 2));
        text.remove_prefix(close + 1);
      } else {
        result += text[0];
        text.remove_prefix(1);
      }
    }
    return result;
  }

  size_t closing_brace(std::string_view text) const {
    int depth = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '{') ++depth;
      if (text[at] == '}' && --depth == 0) return at;
    }
    fail<UsageError>("{}: '{}' lacks its '}}'", place_, text);
  }

  std::string value_of(std::string_view reference) {
    const size_t separator = reference.find(":-");
    const std::string name(reference.substr(0, separator));
    const bool has_default = separator != std::string_view::npos;
    const char* value = std::getenv(name.c_str());
    if (value != nullptr && (*value != '\0' || !has_default)) return read[name] = value;
    require<UsageError>(
        has_default,
        "{}: the environment variable {} is not set; set it, or write ${{{}:-default}}", place_,
        name, name);
    return expand(reference.substr(separator + 2));
  }

  const fs::path& file_;
  std::string place_;  // of the string in hand
};

}  // namespace

StringMap expand_variables(Json& json, const fs::path& file) {
  Expander expander(file);
  expander.expand(json, "");
  return expander.read;
}

bool is_secret(const std::string& name) {
  std::string upper = name;
  std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return std::toupper(c); });
  return std::ranges::any_of(
      std::initializer_list<const char*>{"TOKEN", "SECRET", "PASSW", "CREDENTIAL", "_KEY",
                                         "APIKEY"},
      [&](const char* word) { return upper.find(word) != std::string::npos; });
}

}  // namespace conformance

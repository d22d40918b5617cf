#include "text/json_writer.h"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

namespace conformance {
namespace {

class Digits {
 public:
  template <typename Number>
  explicit Digits(Number number)
      : size_(std::to_chars(text_, std::end(text_), number).ptr - text_) {}

  std::string_view text() const { return {text_, size_}; }

 private:
  char text_[32];
  size_t size_;
};

}  // namespace

JsonWriter& JsonWriter::literal(std::string_view spelling) {
  if (needs_comma_) text_ += ',';
  text_ += spelling;
  needs_comma_ = true;
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  literal({&bracket, 1});
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  needs_comma_ = false;
  return literal({&bracket, 1});
}

JsonWriter& JsonWriter::key(std::string_view name) {
  string(name).text_ += ':';
  needs_comma_ = false;
  return *this;
}

JsonWriter& JsonWriter::integer(int64_t value) { return literal(Digits(value).text()); }

JsonWriter& JsonWriter::natural(uint64_t value) { return literal(Digits(value).text()); }

JsonWriter& JsonWriter::real(double value) {
  const Digits digits(value);
  literal(digits.text());
  if (digits.text().find_first_of(".e") == std::string_view::npos) text_ += ".0";
  return *this;
}

JsonWriter& JsonWriter::string(std::string_view value) {
  const auto is_plain = [](char c) { return ' ' <= c && c <= '~' && c != '"' && c != '\\'; };
  if (!std::ranges::all_of(value, is_plain)) {
    using nlohmann::json;
    return literal(json(value).dump(-1, ' ', false, json::error_handler_t::replace));
  }
  literal("\"").text_.append(value).push_back('"');
  return *this;
}

JsonWriter& JsonWriter::integers(const std::vector<int64_t>& values) {
  begin_array();
  for (const int64_t value : values) integer(value);
  return end_array();
}

JsonWriter& JsonWriter::strings(const std::vector<std::string>& values) {
  begin_array();
  for (const std::string& value : values) string(value);
  return end_array();
}

JsonWriter& JsonWriter::table(const std::map<std::string, std::string>& entries) {
  begin_object();
  for (const auto& [name, value] : entries) key(name).string(value);
  return end_object();
}

}  // namespace conformance

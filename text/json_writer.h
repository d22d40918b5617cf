#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace conformance {

// Compact JSON, straight into text. For what is written once a case, where building a document
// first costs more than the case. Bytes that are not UTF-8 become U+FFFD.
class JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  JsonWriter& null() { return literal("null"); }
  JsonWriter& boolean(bool value) { return literal(value ? "true" : "false"); }
  JsonWriter& integer(int64_t value);
  JsonWriter& natural(uint64_t value);
  // It must be finite, and never reads back as an integer.
  JsonWriter& real(double value);
  JsonWriter& string(std::string_view value);

  JsonWriter& integers(const std::vector<int64_t>& values);
  JsonWriter& strings(const std::vector<std::string>& values);
  JsonWriter& table(const std::map<std::string, std::string>& entries);

  std::string take() { return std::move(text_); }

 private:
  JsonWriter& literal(std::string_view spelling);
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string text_;
  bool needs_comma_ = false;
};

}  // namespace conformance

#include "support/json/json_file.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace conformance {
namespace {

using namespace std::string_literals;

Json read(const std::string& bytes) { return parse_json_text(decode_text(bytes, "f"), "f"); }

std::string utf16(std::u16string_view text, bool is_big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const char low = static_cast<char>(unit), high = static_cast<char>(unit >> 8);
    bytes += is_big_endian ? std::string{high, low} : std::string{low, high};
  }
  return bytes;
}

TEST(JsonFile, OpensWhatEditorsSave) {
  const Json expected = {{"a", {1, "é𝕏"}}};
  std::vector<std::string> saved = {
      "\xEF\xBB\xBF{\"a\": [1, \"é𝕏\",],}",
      "// old Mac\r{\"a\": // one\r[1, \"é𝕏\"]}\r",
      "/* Gr\xF6\xDF */ {\"a\" /***/ : [1, \"é𝕏\", /* last */ ] // \xE9\r\n} // end",
  };
  for (const bool is_big_endian : {false, true}) {
    for (const std::u16string start : {u"", u"\uFEFF", u"//\xDC00\n"}) {
      saved.push_back(utf16(start + u"{\"a\": [1, \"é𝕏\"]}", is_big_endian));
    }
  }
  for (const std::string& bytes : saved) EXPECT_EQ(read(bytes), expected) << bytes;
}

TEST(JsonFile, KeepsEveryNumberExact) {
  const std::string text =
      "[18446744073709551615, -9223372036854775808, 1e-320, 0.1, 2.0, 1e-999, "
      "1.7976931348623157e308]";
  EXPECT_EQ(read(text).dump(), Json::parse(text).dump());
}

TEST(JsonFile, NamesThePlaceOfAFault) {
  const std::pair<std::string, const char*> rows[] = {
      {"{\"a\": 1,\r\n \"b\": {\"a\": 1}, \"a\": 2}", "f:2:17: the key \"a\" is repeated"},
      {"[1,\n,]", "f:2:1: not valid JSON"},
      {"[1e999]", "not valid JSON"},
      {"[\"\xE2", "not valid JSON"},
      {" // nothing", "f: the file is empty"},
      {"{} \0{}"s, "f:1:4: not a text file"},
      {utf16(u"{} \0{}"s, false), "f: not a text file"},
      {std::string(101, '['), "f:1:101: JSON is nested more than 100 deep"},
  };
  for (const auto& row : rows) {
    EXPECT_THAT([&] { read(row.first); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(row.second)));
  }
}

}  // namespace
}  // namespace conformance

#include "support/json/json_file.h"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/require.h"

namespace conformance {
namespace {

constexpr std::string_view kNotText = "not a text file; save it as UTF-8";

// Builds the value from the events of RapidJSON's reader.
class JsonBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonBuilder> {
 public:
  JsonBuilder(const std::string& text, const fs::path& path) : text_(text), path_(path) {}

  Json build() {
    constexpr unsigned kFlags =
        rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
        rapidjson::kParseValidateEncodingFlag | rapidjson::kParseNumbersAsStringsFlag;
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream_, *this);
    // The reader takes a zero byte for the end of the text.
    const size_t end = result ? stream_.Tell() : result.Offset();
    if (end < text_.size() && text_[end] == '\0')
      fail<FileError>("{}: {}", place_of(end), kNotText);
    if (result) return std::move(root_);
    require<FileError>(result.Code() != rapidjson::kParseErrorDocumentEmpty,
                       "{}: the file is empty; it must hold a JSON object", path_.string());
    fail<FileError>("{}: not valid JSON: {}", place_of(end), GetParseError_En(result.Code()));
  }

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): RapidJSON calls these by name
  bool Null() { return add(nullptr); }
  bool Bool(bool flag) { return add(flag); }
  bool String(const char* text, size_t length, bool) { return add(std::string(text, length)); }
  bool RawNumber(const char* text, size_t length, bool) {
    Json number = Json::parse(text, text + length, nullptr, /*allow_exceptions=*/false);
    return number.is_number() && add(std::move(number));
  }
  bool Key(const char* text, size_t length, bool) {
    const auto [member, is_new] = open_.back()->emplace(std::string(text, length), nullptr);
    member_ = &*member;
    if (is_new) return true;
    fail<FileError>("{}: the key \"{}\" is repeated; remove one",
                    place_of(text_.rfind('"', stream_.Tell() - 2)), member.key());
  }
  bool StartObject() { return open(Json::object()); }
  bool StartArray() { return open(Json::array()); }
  bool EndObject(size_t) { return open_.pop_back(), true; }
  bool EndArray(size_t) { return open_.pop_back(), true; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  bool add(Json value) {
    if (!open_.empty() && open_.back()->is_array()) member_ = &open_.back()->emplace_back();
    *member_ = std::move(value);
    return true;
  }

  bool open(Json container) {
    if (std::ssize(open_) >= json_depth_limit) {
      require_within("json_depth", false, "{}: JSON is nested more than {} deep",
                     place_of(stream_.Tell() - 1), json_depth_limit);
    }
    add(std::move(container));
    open_.push_back(member_);
    return true;
  }

  std::string place_of(size_t offset) const {
    const std::string_view before = text_.substr(0, offset);
    return fmt::format("{}:{}:{}", path_.string(), std::ranges::count(before, '\n') + 1,
                       before.size() - before.rfind('\n'));
  }

  std::string_view text_;
  const fs::path& path_;
  rapidjson::MemoryStream stream_{text_.data(), text_.size()};
  Json root_;
  Json* member_ = &root_;  // where the next value goes
  std::vector<Json*> open_;
};

}  // namespace

std::string decode_text(std::string bytes, const fs::path& path) {
  rapidjson::MemoryStream saved(bytes.data(), bytes.size());
  rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(saved);
  if (input.GetType() == rapidjson::kUTF8) return std::move(bytes.erase(0, input.HasBOM() ? 3 : 0));
  using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
  rapidjson::StringBuffer text;
  // What is no character stays invalid, which matters only outside a comment.
  while (input.Peek() != 0) {
    if (input.Peek() > 0x10FFFF) break;
    if (!ToUtf8::Transcode(input, text)) text.Put('\xFF');
  }
  require<FileError>(input.Peek() == 0 && saved.Tell() == bytes.size(), "{}: {}", path.string(),
                     kNotText);
  return {text.GetString(), text.GetSize()};
}

std::string read_text_file(const fs::path& path) { return decode_text(read_file(path), path); }

Json parse_json_text(std::string text, const fs::path& path) {
  // For the reader only a line feed ends a comment.
  for (size_t at = text.find('\r'); at != std::string::npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return JsonBuilder(text, path).build();
}

Json read_json_file(const fs::path& path) { return parse_json_text(read_text_file(path), path); }

}  // namespace conformance

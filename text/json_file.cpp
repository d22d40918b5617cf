#include "text/json_file.h"

#include <utf8proc.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>
#include <set>

#include "reference/core/errors.h"
#include "text/limit_settings.h"

namespace conformance {
namespace {

using Json = nlohmann::json;

std::string utf8_from_utf16(std::string_view bytes, bool is_big_endian, const fs::path& path) {
  const auto unit_at = [&](size_t at) {
    require<FileError>(at + 1 < bytes.size(), path.string(), ": its UTF-16 is cut short");
    return static_cast<uint8_t>(bytes[at + (is_big_endian ? 0 : 1)]) << 8 |
           static_cast<uint8_t>(bytes[at + (is_big_endian ? 1 : 0)]);
  };
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 2) {
    int code_point = unit_at(at);
    if (code_point >> 10 == 0xD800 >> 10) {
      at += 2;
      code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (unit_at(at) & 0x3FF));
    }
    utf8proc_uint8_t encoded[4];
    text.append(reinterpret_cast<char*>(encoded), utf8proc_encode_char(code_point, encoded));
  }
  return text;
}

// The offset just past the string that starts at `quote`.
size_t end_of_string(std::string_view text, size_t quote) {
  size_t at = quote + 1;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text.size());
}

// The offset just past the comment that starts at `at`, or `at` if none does.
size_t end_of_comment(std::string_view text, size_t at) {
  if (text[at] != '/') return at;
  if (text.substr(at, 2) == "//") return std::min(text.find_first_of("\r\n", at), text.size());
  if (text.substr(at, 2) != "/*") return at;
  const size_t close = text.find("*/", at + 2);
  return close == std::string_view::npos ? at : close + 2;
}

std::string place_of(const fs::path& path, std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return concat(path.string(), ":", std::ranges::count(before, '\n') + 1, ":",
                before.size() - (before.rfind('\n') + 1) + 1);
}

std::string string_value(std::string_view quoted) {
  if (quoted.find('\\') != std::string_view::npos) return Json::parse(quoted);
  return std::string(quoted.substr(1, quoted.size() - 2));
}

// The offset of the first bracket that opens more than `deepest` levels, if there is one.
size_t first_beyond(std::string_view text, int64_t deepest) {
  int64_t depth = 0;
  for (size_t at = 0; at < text.size(); at = text[at] == '"' ? end_of_string(text, at) : at + 1) {
    if (text[at] == '}' || text[at] == ']') --depth;
    if ((text[at] == '{' || text[at] == '[') && ++depth > deepest) return at;
  }
  return std::string_view::npos;
}

// The parser takes one for the end of the text, and so never looks at what follows.
void require_no_zero_byte(std::string_view text, const fs::path& path) {
  if (const size_t zero = text.find('\0'); zero != std::string_view::npos) {
    fail<FileError>(place_of(path, text, zero), ": not a text file; save it as UTF-8");
  }
}

}  // namespace

std::string read_text_file(const fs::path& path) {
  std::string bytes = read_file(path);
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return utf8_from_utf16(std::string_view(bytes).substr(2), bytes[0] == '\xFE', path);
  }
  const bool is_unmarked_utf16 = bytes.size() >= 2 && (bytes[0] == '\0') != (bytes[1] == '\0');
  return is_unmarked_utf16 ? utf8_from_utf16(bytes, bytes[0] == '\0', path) : bytes;
}

std::string blank_json_extras(std::string text) {
  size_t comma = std::string::npos;  // one that follows a value, with only blanks since
  char previous = '[';
  for (size_t at = 0; at < text.size();) {
    if (const size_t end = end_of_comment(text, at); end > at) {
      for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
      continue;
    }
    const char c = text[at];
    if (std::isspace(static_cast<unsigned char>(c)) == 0) {
      if ((c == ']' || c == '}') && comma != std::string::npos) text[comma] = ' ';
      comma = c == ',' && previous != '[' && previous != '{' ? at : std::string::npos;
      previous = c;
    }
    at = c == '"' ? end_of_string(text, at) : at + 1;
  }
  return text;
}

void require_json_depth(std::string_view text, const fs::path& path) {
  const size_t at = first_beyond(text, json_depth_limit());
  if (at == std::string_view::npos) return;
  fail<LimitExceeded>(place_of(path, text, at), ": JSON is nested more than ", json_depth_limit(),
                      " deep (limits.json_depth)");
}

void require_distinct_keys(std::string_view text, const fs::path& path) {
  require_no_zero_byte(text, path);
  std::vector<std::set<std::string>> open;
  std::string_view last_string;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      last_string = text.substr(at, end_of_string(text, at) - at);
      at += last_string.size() - 1;
    } else if (c == '{') {
      open.emplace_back();
    } else if (c == '}') {
      open.pop_back();
    } else if (c == ':' && !open.back().insert(string_value(last_string)).second) {
      fail<FileError>(place_of(path, text, last_string.data() - text.data()), ": the key ",
                      last_string, " is repeated; remove one");
    }
  }
}

Json parse_json_text(std::string text, const fs::path& path) {
  text = blank_json_extras(std::move(text));
  require_json_depth(text, path);
  require<FileError>(text.find_first_not_of(" \t\r\n") != std::string::npos, path.string(),
                     ": the file is empty; it must hold a JSON object");
  require_no_zero_byte(text, path);
  try {
    Json json = Json::parse(text);
    require_distinct_keys(text, path);
    return json;
  } catch (const Json::parse_error& error) {
    const std::string_view what = error.what();
    fail<FileError>(place_of(path, text, error.byte - 1),
                    ": not valid JSON: ", what.substr(std::min(what.find(": ") + 2, what.size())));
  } catch (const Json::exception& error) {
    fail<FileError>(path.string(), ": not valid JSON: ", error.what());
  }
}

Json read_json_file(const fs::path& path) { return parse_json_text(read_text_file(path), path); }

}  // namespace conformance

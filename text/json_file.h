#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "reference/onnx_io/files.h"

namespace conformance {

// A text file as UTF-8, whether it was saved so, with a byte order mark, or as UTF-16.
std::string read_text_file(const fs::path& path);

// JSON as people write it, with comments and trailing commas. A repeated key is an error.
// Throws FileError or LimitExceeded with the file, line and column.
nlohmann::json parse_json_text(std::string text, const fs::path& path);
nlohmann::json read_json_file(const fs::path& path);

// For plain JSON that another parser is to read. `path` only names it in the message.
void require_json_depth(std::string_view text, const fs::path& path);
// For JSON that has been found valid. The parser lets the last of two equal keys win without a
// word.
void require_distinct_keys(std::string_view text, const fs::path& path);

// `text` with its comments and trailing commas turned into spaces, so that offsets still hold.
std::string blank_json_extras(std::string text);

}  // namespace conformance

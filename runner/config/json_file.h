#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "reference/onnx_io/files.h"

namespace conformance {

using Json = nlohmann::json;

// A text file as UTF-8, whether it was saved so, with a byte order mark, or as UTF-16.
std::string read_text_file(const fs::path& path);

// JSON as people write it, with comments and trailing commas. A repeated key is an error.
// Throws UsageError with the file, line and column.
Json parse_json_text(std::string text, const fs::path& path);
Json read_json_file(const fs::path& path);

// `text` with its comments and trailing commas turned into spaces, so that offsets still hold.
std::string blank_json_extras(std::string text);

}  // namespace conformance

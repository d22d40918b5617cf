#include "runner/config/config_file.h"

#include "reference/core/require.h"
#include "support/json/json_file.h"
#include "support/require.h"

namespace conformance {

const std::string& ConfigFile::bytes() const {
  if (*bytes_) return **bytes_;
  require<UsageError>(
      fs::exists(path_) && !fs::is_directory(path_),
      "the config {} is not a file; pass one such as configs/default.json to --config",
      path_.string());
  return bytes_->emplace(read_file(path_));
}

std::string ConfigFile::text() const { return decode_text(bytes(), path_); }

}  // namespace conformance

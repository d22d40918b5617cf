#pragma once

#include <memory>
#include <optional>
#include <string>

#include "support/files.h"

namespace conformance {

// A config's file. It is read on first use and never again, by this object or any copy of it, so
// it may be a pipe, and may be moved or edited during a run.
class ConfigFile {
 public:
  ConfigFile() = default;
  explicit ConfigFile(fs::path path) : path_(std::move(path)) {}

  bool empty() const { return path_.empty(); }
  // As it was typed.
  const fs::path& path() const { return path_; }

  // Both throw UsageError or FileError.
  const std::string& bytes() const;
  std::string text() const;

 private:
  fs::path path_;
  std::shared_ptr<std::optional<std::string>> bytes_ =
      std::make_shared<std::optional<std::string>>();
};

}  // namespace conformance

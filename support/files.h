#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"

namespace conformance {

namespace fs = std::filesystem;

// All of these throw FileError.

// A pipe too. `check_size` may throw, before anything is allocated.
std::string read_file(const fs::path& path, const std::function<void(int64_t)>& check_size = {});

// A link that leads nowhere is present too.
inline bool is_present(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

using Listing = std::vector<fs::directory_entry>;
Listing list_folder(const fs::path& path);

// Creates missing parent folders.
void write_file(const fs::path& path, std::string_view contents);

// The same, but on any failure the previous file stays whole.
void write_file_atomically(const fs::path& path, std::string_view contents);

// One path component that stands for `name` and cannot lead out of its folder.
// Different names give different components.
std::string safe_file_name(std::string_view name);

// A new private folder, removed with its contents on destruction.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace conformance

#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace conformance {

namespace fs = std::filesystem;

// The message names the file and the system's reason.
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string read_file(const fs::path& path);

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

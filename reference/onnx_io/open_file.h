#pragma once

// The descriptors behind files.h and spool.h.

#include <functional>
#include <string_view>

#include "reference/onnx_io/files.h"

namespace conformance {

// A path, and perhaps an open folder that spares the system the walk along most of it.
struct FilePlace {
  explicit FilePlace(const fs::path& whole);
  FilePlace(int descriptor, const fs::path& folder_path, std::string_view name);

  int folder;
  std::string path;
  size_t name_start = 0;  // in `path`, of the part that is looked up in `folder`
};

class OpenFile {
 public:
  OpenFile(const FilePlace& place, int flags);
  OpenFile(const fs::path& path, int flags) : OpenFile(FilePlace(path), flags) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile();

  // Negative, with errno set, if it could not be opened.
  int fd() const { return fd_; }

 private:
  int fd_;
};

[[noreturn]] void fail_with_errno(std::string_view action, const fs::path& path);

// As read_file. `check_size` may throw, before anything is allocated.
std::string read_file(const FilePlace& place, const std::function<void(int64_t)>& check_size);

// False, with errno set, on a failure.
bool write_all(int fd, std::string_view contents);

// Lets `write` fill a draft, which then takes the place of `path`. `write` fails as write_all does.
void replace_file(const fs::path& path, const std::function<bool(int fd)>& write);

}  // namespace conformance

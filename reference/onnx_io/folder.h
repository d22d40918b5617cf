#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reference/onnx_io/open_file.h"

namespace conformance {

// An open folder and what it holds, read once. A small case costs more to list and to open by
// whole paths than to run.
class Folder {
 public:
  // What a link leads to; `Lost` if nowhere.
  enum class Kind { File, Folder, Lost, Other };
  struct Entry {
    std::string name;
    Kind kind;
  };

  // Throws FileError.
  explicit Folder(const fs::path& path) : Folder(FilePlace(path)) {}
  explicit Folder(const FilePlace& place);

  const fs::path& path() const { return path_; }
  const std::vector<Entry>& entries() const { return entries_; }
  std::optional<Kind> kind_of(std::string_view name) const;
  FilePlace place_of(std::string_view name) const { return {file_.fd(), path_, name}; }

 private:
  fs::path path_;
  OpenFile file_;
  std::vector<Entry> entries_;
};

// The files PREFIX_0.pb, PREFIX_1.pb and so on (or .npy), in numeric order.
// Throws InvalidModel if a number is missing or repeated.
std::vector<FilePlace> numbered_value_files(const Folder& folder, std::string_view prefix);

}  // namespace conformance

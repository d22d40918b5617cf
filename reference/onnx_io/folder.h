#pragma once

#include <string>
#include <vector>

#include "reference/onnx_io/files.h"

namespace conformance {

// What a folder holds, read once. A small case costs more to list with std::filesystem, which
// splits the whole path of each entry, than to run.
class Folder {
 public:
  // What a link leads to; `Lost` if nowhere.
  enum class Kind { File, Folder, Lost, Other };
  struct Entry {
    std::string name;
    Kind kind;
  };

  // Throws FileError.
  explicit Folder(fs::path path);

  const fs::path& path() const { return path_; }
  const std::vector<Entry>& entries() const { return entries_; }
  bool has(std::string_view name) const;

 private:
  fs::path path_;
  std::vector<Entry> entries_;
};

// The files PREFIX_0.pb, PREFIX_1.pb and so on (or .npy), in numeric order.
// Throws InvalidModel if a number is missing or repeated.
std::vector<fs::path> numbered_value_files(const Folder& folder, std::string_view prefix);

}  // namespace conformance

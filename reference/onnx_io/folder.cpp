#include "reference/onnx_io/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "reference/core/errors.h"

namespace conformance {
namespace {

Folder::Kind kind_of_entry(int folder, const dirent64& entry) {
  auto mode = static_cast<mode_t>(DTTOIF(entry.d_type));
  if (entry.d_type == DT_LNK || entry.d_type == DT_UNKNOWN) {
    struct stat status{};
    if (fstatat(folder, entry.d_name, &status, 0) != 0) return Folder::Kind::Lost;
    mode = status.st_mode;
  }
  if (S_ISREG(mode)) return Folder::Kind::File;
  return S_ISDIR(mode) ? Folder::Kind::Folder : Folder::Kind::Other;
}

}  // namespace

Folder::Folder(const FilePlace& place) : path_(place.path), file_(place, O_RDONLY | O_DIRECTORY) {
  if (file_.fd() < 0) fail_with_errno("list", path_);
  alignas(dirent64) char block[8192];
  while (const ssize_t size = getdents64(file_.fd(), block, sizeof block)) {
    if (size < 0) fail_with_errno("list", path_);
    for (ssize_t at = 0; at < size;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(block + at);
      at += entry.d_reclen;
      const std::string_view name = entry.d_name;
      if (name == "." || name == "..") continue;
      entries_.push_back({std::string(name), kind_of_entry(file_.fd(), entry)});
    }
  }
}

std::optional<Folder::Kind> Folder::kind_of(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? std::nullopt : std::optional(found->kind);
}

std::vector<FilePlace> numbered_value_files(const Folder& folder, std::string_view prefix) {
  const std::string& place = folder.path().native();
  std::map<size_t, std::string_view> found;
  for (const auto& [name, kind] : folder.entries()) {
    if (!name.starts_with(prefix) || name[prefix.size()] != '_') continue;
    size_t number = 0;
    const auto [rest, error] =
        std::from_chars(name.data() + prefix.size() + 1, name.data() + name.size(), number);
    const std::string_view extension = rest;
    if (error != std::errc() || (extension != ".pb" && extension != ".npy")) continue;
    // A pipe or a device would never end.
    require(kind == Folder::Kind::File, place, "/", name, " is not a file, or a link to one");
    require(found.emplace(number, name).second, place, " holds two files for ", prefix, " ", number,
            "; remove one");
  }
  std::vector<FilePlace> files;
  files.reserve(found.size());
  for (const auto& [number, name] : found) {
    require(number == files.size(), place, " holds ", name, " but no ", prefix, "_", files.size());
    files.push_back(folder.place_of(name));
  }
  return files;
}

}  // namespace conformance

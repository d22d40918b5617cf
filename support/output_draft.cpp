#include "support/output_draft.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "support/require.h"

namespace conformance {
namespace {

// Shards on several machines may share a folder, so a process's number would not do.
std::string unique_name_in(const fs::path& folder) { return folder / ".conformance-XXXXXX"; }

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code try_writing(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) return error;
  std::string name = unique_name_in(folder);
  const int fd = mkstemp(name.data());
  if (fd < 0) return last_error();
  if (write(fd, "\n", 1) != 1) error = last_error();
  if (close(fd) != 0) error = last_error();
  unlink(name.c_str());
  return error;
}

}  // namespace

void require_writable(const fs::path& folder, std::string_view remedy) {
  const fs::path place = folder.empty() ? "." : folder;
  const std::error_code error = try_writing(place);
  require<FileError>(!error, "cannot write to {}: {}; {}", place.string(), error.message(), remedy);
}

void require_updatable(const fs::path& file) {
  require_writable(
      fs::weakly_canonical(file).parent_path(),
      fmt::format("--update-expectations has to replace {}", file.filename().string()));
}

OutputDraft::OutputDraft(fs::path out) : out_(std::move(out)) {
  require_writable(out_);
  std::string name = unique_name_in(out_);
  if (mkdtemp(name.data()) == nullptr) {
    fail<FileError>("cannot write to {}: {}", out_.string(), last_error().message());
  }
  folder_ = name;
}

OutputDraft::~OutputDraft() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void OutputDraft::publish() const {
  for (const fs::path& path : list_folder(folder_)) fs::rename(path, out_ / path.filename());
}

}  // namespace conformance

#include "suites/npz.h"

#include <zip.h>

#include <memory>

#include "reference/core/limits.h"
#include "reference/core/require.h"

namespace conformance {
namespace {

constexpr std::string_view kMemberExtension = ".npy";
constexpr std::string_view kNpzRemedy =
    "--inputs takes a .npz file of numpy.savez, and --input NAME=FILE a .npy or .pb file";

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(const fs::path& path) {
  int code = 0;
  Archive archive(zip_open(path.c_str(), ZIP_RDONLY, &code), zip_discard);
  if (archive) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail<FileError>("cannot read {}: {}; {}", path.string(), reason, kNpzRemedy);
}

std::string read_member(zip_t* archive, const zip_stat_t& member, const fs::path& path) {
  constexpr uint64_t kRoomForHeader = 1 << 20;
  require_within("tensor_bytes", member.size <= limits().tensor_bytes + kRoomForHeader,
                 "{}: the {} bytes of {} are above the limit of {} bytes", path.string(),
                 member.size, member.name, limits().tensor_bytes);
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
      zip_fopen_index(archive, member.index, 0), zip_fclose);
  require<FileError>(file != nullptr, "cannot read {} in {}: {}", member.name, path.string(),
                     zip_strerror(archive));
  std::string bytes(member.size, '\0');
  char beyond = 0;
  // The checksum is tested only by a read at the end.
  const bool is_whole = zip_fread(file.get(), bytes.data(), bytes.size()) == std::ssize(bytes) &&
                        zip_fread(file.get(), &beyond, 1) == 0;
  require<FileError>(is_whole, "{} in {} is damaged: {}", member.name, path.string(),
                     zip_file_strerror(file.get()));
  return bytes;
}

}  // namespace

std::map<std::string, std::string> read_npz(const fs::path& path) {
  const Archive archive = open_archive(path);
  std::map<std::string, std::string> arrays;
  for (int64_t i = 0; i < zip_get_num_entries(archive.get(), 0); ++i) {
    zip_stat_t member;
    require<FileError>(zip_stat_index(archive.get(), i, 0, &member) == 0, "cannot read {}: {}",
                       path.string(), zip_strerror(archive.get()));
    std::string name = member.name;
    require<FileError>(name.ends_with(kMemberExtension), "{} holds {}, which is no array; {}",
                       path.string(), name, kNpzRemedy);
    name.resize(name.size() - kMemberExtension.size());
    require<FileError>(arrays.emplace(name, read_member(archive.get(), member, path)).second,
                       "{} holds two arrays named '{}'", path.string(), name);
  }
  require<FileError>(!arrays.empty(), "{} holds no array; {}", path.string(), kNpzRemedy);
  return arrays;
}

}  // namespace conformance

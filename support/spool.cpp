#include "support/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "support/text.h"

namespace conformance {
namespace {

constexpr size_t kSpoolBlockBytes = 1 << 18;

fs::path spool_path(const fs::path& destination) {
  return fmt::format("{}.{}.spool", destination.string(), getpid());
}

bool copy_all(int from, int to) {
  std::string block(kSpoolBlockBytes, '\0');
  for (off_t offset = 0;;) {
    const ssize_t count = pread(from, block.data(), block.size(), offset);
    if (count <= 0) return count == 0;
    if (!write_all(to, {block.data(), static_cast<size_t>(count)})) return false;
    offset += count;
  }
}

}  // namespace

Spool::Spool(const fs::path& destination)
    : destination_(destination), file_(spool_path(destination), O_RDWR | O_CREAT | O_TRUNC) {
  if (file_.fd() < 0) fail_with_errno("write", destination_);
  unlink(spool_path(destination).c_str());
}

void Spool::append(std::string_view text) {
  buffer_ += text;
  if (buffer_.size() >= kSpoolBlockBytes) flush();
}

void Spool::flush() {
  if (!write_all(file_.fd(), buffer_)) fail_with_errno("write", destination_);
  buffer_.clear();
}

void Spool::write_between(std::string_view head, std::string_view tail) {
  replace_file(destination_, [&](int fd) {
    return write_all(fd, head) && copy_all(file_.fd(), fd) && write_all(fd, buffer_) &&
           write_all(fd, tail);
  });
}

}  // namespace conformance

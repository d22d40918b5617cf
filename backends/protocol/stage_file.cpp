#include "backends/protocol/stage_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "support/open_file.h"
#include "support/text.h"

namespace conformance::protocol {
namespace {

constexpr size_t kFileBytes = 128;

// What is stored through the mapping outlives any death of the process.
void* map_stage_file() {
  const char* path = std::getenv(kStageFileVariable);
  if (path == nullptr) return MAP_FAILED;
  const OpenFile file(path, O_RDWR);
  if (file.fd() < 0 || !write_all(file.fd(), std::string(kFileBytes, '\0'))) return MAP_FAILED;
  return mmap(nullptr, kFileBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.fd(), 0);
}

}  // namespace

bool note_stage(int64_t request_id, std::string_view stage) {
  static void* const memory = map_stage_file();
  const std::string line = fmt::format("{} {}\n", request_id, stage);
  if (memory == MAP_FAILED || line.size() > kFileBytes) return false;
  std::memcpy(memory, line.data(), line.size());
  return true;
}

std::string noted_stage(const fs::path& file, int64_t request_id) {
  const OpenFile opened(file, O_RDONLY | O_NONBLOCK);
  char bytes[kFileBytes];
  const ssize_t count = read(opened.fd(), bytes, sizeof bytes);
  std::string_view line(bytes, count > 0 ? count : 0);
  line = line.substr(0, line.find('\n'));
  const std::string start = fmt::format("{} ", request_id);
  return std::string(line.starts_with(start) ? line.substr(start.size()) : "");
}

}  // namespace conformance::protocol

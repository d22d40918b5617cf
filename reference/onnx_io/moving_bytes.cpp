#include "reference/onnx_io/moving_bytes.h"

#include <sys/mman.h>

#include <algorithm>
#include <memory>

namespace conformance {
namespace {

constexpr size_t kBlockBytes = 1 << 20;  // a multiple of every page size

// Only whole blocks are given back, since the pages at the two ends hold other things too.
template <typename Copy>
void copy_and_release(std::span<char> source, const Copy& copy) {
  void* block = source.data();
  size_t rest = source.size();
  if (std::align(kBlockBytes, kBlockBytes, block, rest) != nullptr) {
    copy(source.first(source.size() - rest));
    for (source = source.last(rest); source.size() >= kBlockBytes;
         source = source.subspan(kBlockBytes)) {
      copy(source.first(kBlockBytes));
      madvise(source.data(), kBlockBytes, MADV_DONTNEED);
    }
  }
  copy(source);
}

}  // namespace

void move_bytes(std::span<char> source, std::byte* destination) {
  copy_and_release(source, [&](std::span<char> part) {
    destination = std::ranges::copy(std::as_bytes(part), destination).out;
  });
}

void append_moving(std::string& destination, std::span<char> source) {
  copy_and_release(source,
                   [&](std::span<char> part) { destination.append(part.data(), part.size()); });
}

}  // namespace conformance

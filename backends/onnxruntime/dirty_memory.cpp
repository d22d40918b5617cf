// ONNX Runtime takes the memory of its tensors from posix_memalign. This one fills the start of
// each block with a pattern, so that an output that was never written cannot pass as zeros.
// Filling whole blocks, as MALLOC_PERTURB_ does, costs a tenth of a run: most are arenas of a
// megabyte that hold a few bytes.

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>

extern "C" int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  constexpr size_t kMostFilled = 64 << 10;
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  void* memory = memalign(alignment, size);
  if (memory == nullptr) return ENOMEM;
  *block = std::memset(memory, 0x5A, std::min(size, kMostFilled));
  return 0;
}

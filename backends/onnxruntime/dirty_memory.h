#pragma once

#include <malloc.h>

#include <cstdlib>

namespace conformance::onnxruntime {

// While this lives, glibc fills new memory with a pattern, so that an output that was never
// written cannot pass as zeros. MALLOC_PERTURB_ does so for the whole process, and is left alone.
class DirtyMemory {
 public:
  DirtyMemory() { fill_with(0xA5); }
  DirtyMemory(const DirtyMemory&) = delete;
  DirtyMemory& operator=(const DirtyMemory&) = delete;
  ~DirtyMemory() { fill_with(0); }

 private:
  static void fill_with(int pattern) {
    if (std::getenv("MALLOC_PERTURB_") == nullptr) mallopt(M_PERTURB, pattern);
  }
};

}  // namespace conformance::onnxruntime

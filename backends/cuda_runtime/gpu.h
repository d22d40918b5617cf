#pragma once

// The GPU, through the driver's own API, so that libraries of any CUDA release can share it.

#include <cuda.h>

#include <stdexcept>

#include "backends/cuda_runtime/library.h"
#include "backends/device/guarded_buffer.h"
#include "backends/protocol/messages.h"

namespace conformance::cuda {

struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The first visible device (CUDA_VISIBLE_DEVICES chooses), with its primary context current on
// the thread that made it. It must outlive its buffers.
class Gpu {
 public:
  // Throws "no GPU was found", with the cause and the remedy.
  Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;

  // For the functions not wrapped here. Mind the suffix: cuMemAlloc is "cuMemAlloc_v2".
  const Library& driver() const { return driver_; }
  // "gpu", "driver" and "architecture"
  protocol::Details details() const;
  // "sm_90"
  std::string architecture() const;

  // Throws DeviceError, which names `action`, unless the result is a success.
  void check(CUresult result, std::string_view action) const;
  // Waits for all work, and throws if any of it failed.
  void synchronize() const;
  // Whether a fault, such as an illegal address, has spoilt the context for the life of the
  // process. Ask after any failure, and put the answer in Reply::retire.
  bool is_lost() const;

  device::GuardedBuffer allocate(device::BufferSpec spec) const;

 private:
  std::string error_text(CUresult result) const;

  Library driver_;
  CUdevice device_ = 0;
};

// The first element of a buffer from Gpu::allocate.
void* device_pointer(const device::GuardedBuffer& buffer);

}  // namespace conformance::cuda

#pragma once

// All that differs between the cuda and the opencl backend.

#include <memory>
#include <string>
#include <vector>

#include "backends/device/guarded_buffer.h"
#include "backends/kernels/source/dialect.h"
#include "backends/protocol/messages.h"

namespace conformance::kernels {

class Program {
 public:
  virtual ~Program() = default;

  virtual bool has_kernel(const std::string& kernel) const = 0;
  // Runs `groups` groups of kGroupSize threads and waits for them. Each argument is a pointer to
  // the first element of its buffer.
  virtual void launch(const std::string& kernel,
                      const std::vector<device::GuardedBuffer*>& arguments, int64_t groups) = 0;
  // The machine code, where it is worth keeping beside the source.
  virtual std::string_view cubin() const { return {}; }
};

class Target {
 public:
  virtual ~Target() = default;

  virtual Dialect dialect() const = 0;
  virtual protocol::Identity identity() const = 0;
  virtual bool has_float64() const { return true; }

  // A failure throws the compiler's log.
  virtual std::unique_ptr<Program> compile(const std::string& source) = 0;
  virtual device::GuardedBuffer allocate(device::BufferSpec spec) = 0;
  // Asked after a failed launch or copy: whether the worker must be replaced.
  virtual bool is_lost() const = 0;
};

}  // namespace conformance::kernels

#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "backends/cudnn/lowering/program.h"
#include "backends/device/guarded_buffer.h"

namespace conformance::cudnn {

struct Arguments {
  std::vector<void*> inputs;
  void* output = nullptr;
  void* workspace = nullptr;
};

// One way to run a step: an engine's plan, or a call of the legacy API or of cuBLAS.
struct Kernel {
  // How much the library has seen before the launch.
  enum class Checked { Nothing, Descriptors, Plan };

  Checked checked = Checked::Descriptors;
  std::string engine;              // "convolution engine 12"; empty without a plan
  std::vector<std::string> notes;  // numerical notes: "winograd", "tf32"
  std::string failure;             // why an engine that took the step could not build its plan
  size_t workspace_bytes = 0;
  std::function<void(const Arguments&)> launch;

  bool has_note(std::string_view note) const { return std::ranges::count(notes, note) > 0; }
};

// The program for one data set.
struct Job {
  Program program;
  // For each step at least one, the library's own choice first.
  std::vector<std::vector<Kernel>> kernels;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual device::GuardedBuffer allocate(device::BufferSpec spec) const = 0;
  virtual void* pointer(const device::GuardedBuffer& buffer) const = 0;
  virtual void synchronize() const = 0;
  // Whether a fault has made it unusable for this process.
  virtual bool is_lost() const = 0;
};

}  // namespace conformance::cudnn

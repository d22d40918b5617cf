#pragma once

// For tests only: each step as NVIDIA documents its call, in plain loops on the host. This checks
// our mapping and our handling of faults. It says nothing about what a GPU does.

#include "backends/cudnn/execution/kernel.h"

namespace conformance::cudnn {

// Throws std::logic_error for arguments that the library is documented to refuse.
Tensor model_of_step(const Step& step, const std::vector<Tensor>& inputs);

// With the model as the only kernel of each step.
Job modelled_job(Program program);

class HostDevice : public Device {
 public:
  device::GuardedBuffer allocate(device::BufferSpec spec) const override;
  void* pointer(const device::GuardedBuffer& buffer) const override;
  void synchronize() const override;
  bool is_lost() const override { return has_faulted; }

  bool has_faulted = false;
};

}  // namespace conformance::cudnn

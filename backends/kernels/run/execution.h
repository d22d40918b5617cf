#pragma once

#include <stdexcept>

#include "backends/device/checked_launch.h"
#include "backends/kernels/run/kernel_cache.h"

namespace conformance::kernels {

// A launch or a copy failed.
struct RunFailure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Runs the launches of a plan, which may still be growing, as their results are asked for.
class Execution {
 public:
  Execution(const Plan& plan, Target& target, KernelCache& cache, device::Findings& findings)
      : plan_(plan), target_(target), cache_(cache), findings_(findings) {}

  // Compiles what these tensors depend on, and runs nothing.
  void compile(const std::vector<Operand>& wanted);
  Values compute(const std::vector<Operand>& wanted);

 private:
  std::vector<size_t> pending_launches(const std::vector<Operand>& wanted) const;
  void run(const Launch& launch);
  device::GuardedBuffer& buffer(int number);

  const Plan& plan_;
  Target& target_;
  KernelCache& cache_;
  device::Findings& findings_;
  std::map<int, device::GuardedBuffer> buffers_;
  std::set<size_t> finished_;
};

}  // namespace conformance::kernels

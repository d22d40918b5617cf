#pragma once

#include <optional>

#include "backends/cudnn/execution/kernel.h"
#include "backends/cudnn/nvidia/descriptor.h"

namespace conformance::cudnn {

// What plans are built for when there is no GPU.
inline constexpr std::string_view kOfflineTarget = "an H100 (sm_90)";

struct EnginePolicy {
  bool all = false;  // else only the first that the heuristics offer
  bool tf32 = false;
  std::vector<std::string> skipped;
};

// Builds execution plans for the GPU of the Api's handle or, without one, for kOfflineTarget.
class Planner {
 public:
  Planner(const Api& api, EnginePolicy policy);

  // For a convolution or resample step: one for each engine, the heuristics' choice first.
  // Throws Unsupported if no engine takes it.
  std::vector<Kernel> kernels_for(const Step& step) const;

 private:
  std::vector<Descriptor> suggested_configs(const Descriptor& graph) const;
  Descriptor default_config(const Descriptor& graph, int64_t index) const;
  // Throws Unsupported if the policy or the engine declines.
  Kernel plan(const Step& step, const Descriptor& config) const;
  bool is_refusal(const CudnnError& error) const;

  const Api& api_;
  EnginePolicy policy_;
  std::optional<Descriptor> offline_device_;
};

}  // namespace conformance::cudnn

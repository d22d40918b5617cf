#include "backends/kernels/run/execution.h"

#include <algorithm>

#include "backends/protocol/worker.h"
#include "reference/core/require.h"

namespace conformance::kernels {

std::vector<size_t> Execution::pending_launches(const std::vector<Operand>& wanted) const {
  std::set<int> needed;
  for (const Operand& operand : wanted) needed.insert(operand.buffer);
  const auto is_needed = [&](int number) { return needed.contains(number); };
  std::vector<size_t> pending;
  for (size_t i = plan_.launches.size(); i-- > 0;) {
    const Launch& launch = plan_.launches[i];
    if (finished_.contains(i) || std::ranges::none_of(launch.outputs, is_needed)) continue;
    needed.insert(launch.inputs.begin(), launch.inputs.end());
    pending.push_back(i);
  }
  std::ranges::reverse(pending);
  return pending;
}

void Execution::compile(const std::vector<Operand>& wanted) {
  protocol::enter_stage("compile");
  cache_.compile(mapped(pending_launches(wanted), [&](size_t i) { return &plan_.launches[i]; }));
}

Values Execution::compute(const std::vector<Operand>& wanted) {
  compile(wanted);
  protocol::enter_stage("run");
  std::string doing;
  try {
    for (const size_t i : pending_launches(wanted)) {
      doing = plan_.launches[i].node;
      run(plan_.launches[i]);
      finished_.insert(i);
    }
    doing = "reading the results";
    return mapped(wanted, [&](const Operand& operand) -> Value {
      return buffer(operand.buffer).download().reshaped(operand.shape);
    });
  } catch (const std::runtime_error& error) {
    fail<RunFailure>("{}: {}", doing, error.what());
  }
}

void Execution::run(const Launch& launch) {
  device::LaunchBuffers buffers;
  for (const int number : launch.inputs) buffers.inputs.push_back(&buffer(number));
  for (const int number : launch.outputs) buffers.outputs.push_back(&buffer(number));
  std::vector<device::GuardedBuffer*> arguments = buffers.inputs;
  arguments.insert(arguments.end(), buffers.outputs.begin(), buffers.outputs.end());
  for (device::Finding& finding :
       device::checked_launch(buffers, [&] { cache_.run(launch, arguments); })) {
    finding.text = fmt::format("{}: {}", launch.node, finding.text);
    findings_.push_back(std::move(finding));
  }
}

device::GuardedBuffer& Execution::buffer(int number) {
  if (const auto found = buffers_.find(number); found != buffers_.end()) return found->second;
  const Buffer& planned = plan_.buffers.at(number);
  device::GuardedBuffer fresh = target_.allocate({planned.name, planned.dtype, planned.shape});
  if (planned.given) fresh.upload(*planned.given);
  return buffers_.emplace(number, std::move(fresh)).first->second;
}

}  // namespace conformance::kernels

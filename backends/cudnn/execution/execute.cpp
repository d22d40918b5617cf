#include "backends/cudnn/execution/execute.h"

#include <cmath>
#include <map>

#include "backends/device/checked_launch.h"
#include "reference/core/require.h"

namespace conformance::cudnn {
namespace {

using protocol::Outcome;
using protocol::OutcomeKind;

// One run of one program. Its buffers are its own, so no engine can spoil another's inputs.
class Run {
 public:
  Run(const Device& device, const Program& program) : device_(device), program_(program) {}

  device::Findings launch(const Step& step, const Kernel& kernel) {
    device::GuardedBuffer workspace = device_.allocate(
        {"the workspace", DType::UInt8, {static_cast<int64_t>(kernel.workspace_bytes)}});
    device::LaunchBuffers buffers{.outputs = {&buffer(step.output)}, .scratch = {&workspace}};
    Arguments arguments{.output = device_.pointer(buffer(step.output)),
                        .workspace = device_.pointer(workspace)};
    for (const View& input : step.inputs) {
      buffers.inputs.push_back(&buffer(input));
      arguments.inputs.push_back(device_.pointer(buffer(input)));
    }
    return device::checked_launch(buffers, [&] {
      kernel.launch(arguments);
      device_.synchronize();
    });
  }

  Values outputs() {
    return mapped(program_.outputs, [&](const View& view) -> Value {
      const std::optional<Tensor>& given = program_.buffers[view.buffer].contents;
      return (given ? *given : buffer(view).download()).reshaped(view.shape);
    });
  }

 private:
  device::GuardedBuffer& buffer(const View& view) {
    auto found = buffers_.find(view.buffer);
    if (found == buffers_.end()) {
      const Buffer& spec = program_.buffers[view.buffer];
      found = buffers_.emplace(view.buffer, device_.allocate({spec.name, spec.dtype, spec.shape}))
                  .first;
      if (spec.contents) found->second.upload(*spec.contents);
    }
    return found->second;
  }

  const Device& device_;
  const Program& program_;
  std::map<size_t, device::GuardedBuffer> buffers_;
};

Outcome run_once(const Device& device, const std::vector<Job>& jobs, const Variant& variant) {
  Outcome outcome = variant.outcome();
  if (outcome.kind != OutcomeKind::Ran) return outcome;
  device::Findings findings;
  std::string place;
  try {
    for (size_t i = 0; i < jobs.size(); ++i) {
      const Program& program = jobs[i].program;
      Run run(device, program);
      for (size_t j = 0; j < program.steps.size(); ++j) {
        place = program.steps[j].node + ": ";
        for (const device::Finding& finding :
             run.launch(program.steps[j], *variant.kernels[i][j])) {
          findings.push_back({finding.flag, place + finding.text});
        }
      }
      outcome.outputs.push_back(run.outputs());
    }
  } catch (const std::exception& error) {
    const bool declined = dynamic_cast<const Unsupported*>(&error) != nullptr && !device.is_lost();
    outcome.kind = declined ? OutcomeKind::Unsupported : OutcomeKind::RunError;
    outcome.stage = "run";
    outcome.message = place + error.what();
    outcome.outputs.clear();
    if (!declined) return outcome;
  }
  device::charge(outcome, findings);
  return outcome;
}

// The largest gap between two runs, where their bits differ at all.
std::optional<double> difference(const Outcome& first, const Outcome& second) {
  std::optional<double> largest;
  for (size_t set = 0; set < first.outputs.size(); ++set) {
    for (size_t output = 0; output < first.outputs[set].size(); ++output) {
      const Tensor& a = first.outputs[set][output].tensor();
      const Tensor& b = second.outputs[set][output].tensor();
      if (std::ranges::equal(a.bytes(), b.bytes())) continue;
      for (int64_t i = 0; i < a.size(); ++i) {
        if (a.bits(i) == b.bits(i) || (std::isnan(a.number(i)) && std::isnan(b.number(i))))
          continue;
        const double gap = std::abs(a.number(i) - b.number(i));
        largest = std::max(largest.value_or(0), std::isnan(gap) ? kUnbounded : gap);
      }
    }
  }
  return largest;
}

std::vector<Outcome> run_repeatedly(const Device& device, const std::vector<Job>& jobs,
                                    const Variant& variant, int64_t repeat) {
  Outcome first = run_once(device, jobs, variant);
  if (first.kind != OutcomeKind::Ran) return {first};
  Outcome furthest;
  double largest = 0;
  int64_t differing = 0;
  for (int64_t i = 1; i < repeat; ++i) {
    Outcome again = run_once(device, jobs, variant);
    if (again.kind != OutcomeKind::Ran) return {again};
    const std::optional<double> gap = difference(first, again);
    if (!gap) continue;
    ++differing;
    if (*gap < largest) continue;
    largest = *gap;
    furthest = std::move(again);
  }
  if (differing == 0) return {first};

  first.flags.emplace_back("differs_between_runs");
  first.message =
      fmt::format("not deterministic: {} of {} differed from the first run, by up to {}", differing,
                  counted(repeat - 1, "repeat"), number_text(largest));
  if (std::ranges::count(first.flags, "nondeterministic") == 0) {
    first.kind = OutcomeKind::Mismatch;
    first.message += ", and cuDNN does not note it as nondeterministic";
    return {first};
  }
  // Such an engine may differ, but not be wrong: the furthest run is judged too.
  furthest.variant = first.variant + (first.variant.empty() ? "" : ", ") + "furthest repeat";
  return {first, furthest};
}

}  // namespace

protocol::Reply execute(const Device& device, const std::vector<Job>& jobs,
                        const std::vector<Variant>& variants, int64_t repeat) {
  protocol::Reply reply;
  std::string culprit;
  for (const Variant& variant : variants) {
    if (reply.retire) {
      reply.outcomes.push_back(
          {.kind = OutcomeKind::Unsupported,
           .message = fmt::format(
               "not run after the device fault of {}; list that engine in \"skip_engines\"",
               culprit),
           .variant = variant.name});
      continue;
    }
    for (Outcome& outcome : run_repeatedly(device, jobs, variant, repeat)) {
      reply.outcomes.push_back(std::move(outcome));
    }
    reply.retire = device.is_lost();
    if (reply.retire) reply.outcomes.back().flags.emplace_back("device_fault");
    culprit = variant.name;
  }
  return reply;
}

}  // namespace conformance::cudnn

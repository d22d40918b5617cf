#include "backends/device/checked_launch.h"

#include <algorithm>
#include <iterator>

#include "support/text.h"

namespace conformance::device {
namespace {

// For each output, the elements that still hold the poison after a launch.
std::vector<std::vector<int64_t>> launch_under(Poison poison, const LaunchBuffers& buffers,
                                               const std::function<void()>& launch) {
  for (GuardedBuffer* buffer : buffers.outputs) buffer->fill(poison);
  for (GuardedBuffer* buffer : buffers.scratch) buffer->fill(poison);
  launch();
  return mapped(buffers.outputs,
                [&](const GuardedBuffer* buffer) { return buffer->elements_holding(poison); });
}

Finding unwritten(const BufferSpec& spec, const std::vector<int64_t>& offsets) {
  return {std::string(kUnwrittenElement),
          fmt::format("never written: {} of '{}' ({}{}), the first at {}",
                      counted(std::ssize(offsets), "element"), spec.name, name_of(spec.dtype),
                      spec.shape, index_of(offsets.front(), spec.shape))};
}

}  // namespace

Findings checked_launch(const LaunchBuffers& buffers, const std::function<void()>& launch) {
  Findings findings;
  const auto suspects = launch_under(Poison::First, buffers, launch);
  if (!std::ranges::all_of(suspects, &std::vector<int64_t>::empty)) {
    std::vector<Tensor> first_results = mapped(buffers.outputs, &GuardedBuffer::download);

    const auto again = launch_under(Poison::Second, buffers, launch);
    for (size_t i = 0; i < suspects.size(); ++i) {
      std::vector<int64_t> both;
      std::ranges::set_intersection(suspects[i], again[i], std::back_inserter(both));
      if (!both.empty()) findings.push_back(unwritten(buffers.outputs[i]->spec(), both));
      // The first launch is the one judged: there, what reads its own output has made a NaN.
      buffers.outputs[i]->upload(first_results[i]);
    }
  }
  for (const auto* group : {&buffers.outputs, &buffers.inputs, &buffers.scratch}) {
    for (GuardedBuffer* buffer : *group) {
      for (std::string& text : buffer->check_guards()) {
        findings.push_back({std::string(kOutOfBoundsWrite), std::move(text)});
      }
    }
  }
  return findings;
}

void charge(protocol::Outcome& outcome, const Findings& findings) {
  if (findings.empty()) return;
  std::vector<std::string> texts;
  for (const Finding& finding : findings) {
    if (std::ranges::count(texts, finding.text) == 0) texts.push_back(finding.text);
    if (std::ranges::count(outcome.flags, finding.flag) == 0) outcome.flags.push_back(finding.flag);
  }
  outcome.kind = protocol::OutcomeKind::Mismatch;
  outcome.message = join(texts, "; ");
}

}  // namespace conformance::device

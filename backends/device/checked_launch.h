#pragma once

// The faults of a launch that can be seen without the expected values.

#include <functional>
#include <string>
#include <vector>

#include "backends/device/guarded_buffer.h"
#include "backends/protocol/messages.h"

namespace conformance::device {

inline constexpr std::string_view kUnwrittenElement = "unwritten_element";
inline constexpr std::string_view kOutOfBoundsWrite = "out_of_bounds_write";

struct Finding {
  std::string flag;
  std::string text;
};

using Findings = std::vector<Finding>;

struct LaunchBuffers {
  std::vector<GuardedBuffer*> inputs;
  std::vector<GuardedBuffer*> outputs;  // the launch must write every element
  std::vector<GuardedBuffer*> scratch;  // poisoned, and free to stay so
};

// Poisons the outputs, calls `launch`, which must wait for the device, and checks every buffer.
// A right value may equal the poison, so where one is left the launch is repeated under another
// poison, and only an element that holds the poison both times counts as unwritten.
Findings checked_launch(const LaunchBuffers& buffers, const std::function<void()>& launch);

// If there are findings, makes the outcome a Mismatch with their flags and words.
void charge(protocol::Outcome& outcome, const Findings& findings);

}  // namespace conformance::device

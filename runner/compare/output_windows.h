#pragma once

#include <map>
#include <optional>
#include <string>

#include "reference/exec/call.h"
#include "reference/geometry/sliding_window.h"

namespace conformance {

// What it takes to draw the windows of a pooling or convolution node over its input.
struct OutputWindows {
  std::string op;
  SlidingWindow geometry;
  Tensor input;
  std::optional<Tensor> weights;  // of a convolution
  int64_t groups = 1;
  bool is_transposed = false;
  bool averages = false;
  bool count_include_pad = false;
};

using WindowsByOutput = std::map<std::string, OutputWindows>;

// Ignores every other kind of node, and any that gives no output of the model.
void note_output_windows(const Call& call, WindowsByOutput& windows);

}  // namespace conformance

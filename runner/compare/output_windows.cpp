#include "runner/compare/output_windows.h"

#include <algorithm>

#include "reference/node_traits.h"
#include "reference/ops/nn/conv_geometry.h"
#include "reference/ops/pooling/pooling_geometry.h"

namespace conformance {
namespace {

OutputWindows windows_of(const Call& call) {
  const Traits& traits = traits_of(call.node());
  OutputWindows windows{.op = call.node().op, .input = call.values()[0].tensor()};
  if (traits.is_pool()) {
    windows.geometry = pooling_geometry(call);
    windows.averages = traits.windows == Windows::Averaging;
    windows.count_include_pad = call.flag_or("count_include_pad", false);
    return windows;
  }
  windows.weights = call.values()[traits.weights_input].tensor();
  windows.is_transposed = traits.windows == Windows::TransposedConvolution;
  const auto geometry_of = windows.is_transposed ? conv_transpose_geometry : conv_geometry;
  const ConvGeometry geometry = geometry_of(call, windows.input.shape(), windows.weights->shape());
  windows.geometry = geometry.window;
  windows.groups = geometry.groups;
  return windows;
}

}  // namespace

void note_output_windows(const Call& call, WindowsByOutput& windows) {
  const Node& node = call.node();
  if (call.depth() > 0 || traits_of(node).windows == Windows::None) return;
  for (const ValueInfo& output : call.enclosing_graph().outputs) {
    if (std::ranges::count(node.outputs, output.name) == 0) continue;
    windows.emplace(output.name, windows_of(call));
  }
}

}  // namespace conformance

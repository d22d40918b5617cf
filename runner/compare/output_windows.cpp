#include "runner/compare/output_windows.h"

#include <algorithm>

#include "reference/ops/nn/conv_geometry.h"
#include "reference/ops/pooling/pooling_geometry.h"
#include "runner/compare/pooling_windows.h"

namespace conformance {
namespace {

constexpr std::string_view kConvolutions[] = {"Conv", "ConvInteger", "ConvTranspose",
                                              "QLinearConv"};

OutputWindows windows_of(const Call& call) {
  const std::string& op = call.node().op;
  OutputWindows windows{.op = op, .input = call.values()[0].tensor()};
  if (is_pool(call.node())) {
    windows.geometry = pooling_geometry(call);
    windows.averages = op.ends_with("AveragePool");
    windows.count_include_pad = call.flag_or("count_include_pad", false);
    return windows;
  }
  windows.weights = call.values()[op == "QLinearConv" ? 3 : 1].tensor();
  windows.is_transposed = op == "ConvTranspose";
  const auto geometry_of = windows.is_transposed ? conv_transpose_geometry : conv_geometry;
  const ConvGeometry geometry = geometry_of(call, windows.input.shape(), windows.weights->shape());
  windows.geometry = geometry.window;
  windows.groups = geometry.groups;
  return windows;
}

}  // namespace

void note_output_windows(const Call& call, WindowsByOutput& windows) {
  const Node& node = call.node();
  if (node.schema == nullptr || call.depth() > 0) return;
  if (!is_pool(node) && std::ranges::count(kConvolutions, node.op) == 0) return;
  for (const ValueInfo& output : call.enclosing_graph().outputs) {
    if (std::ranges::count(node.outputs, output.name) == 0) continue;
    windows.emplace(output.name, windows_of(call));
  }
}

}  // namespace conformance

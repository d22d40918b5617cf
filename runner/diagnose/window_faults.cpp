#include "runner/diagnose/window_faults.h"

#include <algorithm>
#include <set>
#include <utility>

#include "reference/node_traits.h"
#include "reference/ops/pooling/pooling.h"
#include "reference/ops/window_attributes.h"
#include "reference/reference.h"
#include "runner/diagnose/hypothesis.h"

namespace conformance {
namespace {

Registry with_kernel(std::string_view op, Kernel kernel) {
  Registry hypothesis = builtin_registry();
  for (const Registry::Entry& entry : builtin_registry().entries()) {
    if (entry.domain == kDefaultDomain && entry.op == op)
      hypothesis.add(entry.domain, entry.op, {entry.version}, kernel);
  }
  return hypothesis;
}

Outputs average_pool_counting_overhang(const Call& call) {
  return average_pool_dividing_by(call, [](const Window& window, bool count_include_pad) {
    return window.divisor(count_include_pad) + window.overhang;
  });
}

bool has_dilated_same_padding(const Node& node) {
  const Attribute* auto_pad = node.attribute("auto_pad");
  const Attribute* dilations = node.attribute("dilations");
  return (traits_of(node).is_pool() || node.is("Conv")) && auto_pad != nullptr &&
         auto_pad->strings.at(0).starts_with("SAME") && dilations != nullptr &&
         std::ranges::any_of(dilations->integers, [](int64_t dilation) { return dilation > 1; });
}

// Runs the node again, with the pads that SAME would give it if it had no dilations.
Outputs with_undilated_pads(const Call& call) {
  Node node = call.node();
  if (!has_dilated_same_padding(node)) {
    return builtin_registry().find(node.domain, node.op, node.version)(call);
  }
  const Shape& weights = call.tracked(node.is("Conv") ? 1 : 0).shape();
  const Shape kernel = call.integers_or("kernel_shape", {weights.begin() + 2, weights.end()});
  std::vector<WindowAxis> axes = read_window_attributes(call, call.tracked(0).shape(), kernel).axes;
  std::vector<int64_t> pads(2 * axes.size());
  for (size_t i = 0; i < axes.size(); ++i) {
    axes[i].dilation = 1;
    split_pad(axes[i], std::max<int64_t>(same_total_pad(axes[i]), 0), auto_pad_of(call));
    pads[i] = axes[i].pad_begin;
    pads[axes.size() + i] = axes[i].pad_end;
  }
  std::erase_if(node.attributes, [](const Attribute& attribute) {
    return attribute.name == "auto_pad" || attribute.name == "pads";
  });
  node.attributes.push_back({.name = "pads", .integers = std::move(pads)});
  Graph graph;
  for (const std::string& name : node.outputs) {
    if (!name.empty()) graph.outputs.push_back({name});
  }
  graph.nodes.push_back(std::move(node));
  return call.run(graph, {});
}

}  // namespace

std::vector<Diagnosis> find_window_faults(const Judge& judge, const Observation& observation) {
  const Model& model = judge.test_case().model;
  const auto explains = [&](const Registry& hypothesis) {
    const std::optional<Tensors> outputs = run_hypothesis(judge, model, hypothesis, true);
    return outputs && observation.is_explained_by(*outputs, Prior::Likely);
  };
  std::vector<Diagnosis> found;
  if (std::ranges::count(judge.case_flags(), kOverhangFlag) > 0) {
    static const Registry hypothesis = with_kernel("AveragePool", average_pool_counting_overhang);
    if (explains(hypothesis)) {
      found.push_back({.id = "divisor_counts_overhang",
                       .text = "The divisor counts the cells that ceil_mode pushes past the input "
                               "and its padding.",
                       .op = "AveragePool"});
    }
  }
  std::set<std::string> dilated;
  for_each_node(model.graph, [&](const Node& node) {
    if (has_dilated_same_padding(node)) dilated.insert(node.op);
  });
  for (const std::string& op : dilated) {
    if (!explains(with_kernel(op, with_undilated_pads))) continue;
    found.push_back(
        {.id = "same_pad_ignores_dilation",
         .text = "The padding of auto_pad=SAME is sized for a kernel without dilations.",
         .op = op});
  }
  return found;
}

}  // namespace conformance

#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "reference/exec/run.h"
#include "suites/loader.h"
#include "support/text.h"

namespace conformance {

// Positions among the nodes of the main graph, ascending.
using NodeSet = std::vector<size_t>;

// The names that a node reads, those that its subgraphs take from outside included.
Strings names_read_by(const Node& node);

// The value as plain data: without bounds, and no longer a random draw.
Value as_data(const Value& value);

// The type of a value, with the lengths of a tensor or only its rank.
Type declared_type(const Value& value, bool with_lengths = true);

// Whether every output that is a tensor has its whole shape in the model. Parts of a model follow
// it in this, since some compilers need the shapes and others are helped by them.
bool declares_output_lengths(const Graph& graph);

// Drops nodes for as long as `holds` stays true, until no single one can go.
NodeSet fewest_nodes(NodeSet nodes, const std::function<bool(const NodeSet&)>& holds);

// Cuts parts out of a model, and feeds each with the reference's own values.
class Subgraphs {
 public:
  // Runs the reference on the first data set, node by node. The case must outlive this.
  Subgraphs(const Case& whole, RunOptions options);

  NodeSet all_nodes() const;
  // Why the reference has no outputs for the node; empty if it has.
  const std::string& obstacle(size_t node) const { return obstacles_[node]; }
  // None if the reference did not get that far.
  Value value(const std::string& name) const;
  // The node, and what leads to it within `depth` steps, as far as the reference could run it.
  NodeSet with_ancestors(size_t node, int depth) const;

  // A case of these nodes, with no stored outputs. What was constant is an initializer, since
  // optimisers fuse only then, and a value is an output only if something outside reads it.
  // Throws InvalidModel or Unsupported if there is none.
  Case cut(const NodeSet& nodes) const;

 private:
  void trace(size_t position, const RunOptions& options);
  bool gives_constants(const Node& node, const Values& outputs) const;
  bool is_read_outside(const std::string& name, const NodeSet& nodes) const;

  const Model& model_;
  std::map<std::string, Value> values_;
  std::set<std::string> constants_;
  std::map<std::string, size_t> producers_;
  std::map<std::string, NodeSet> readers_;
  Strings obstacles_;
};

}  // namespace conformance

#pragma once

// The interpreter's state. Private to exec.

#include <mutex>
#include <string_view>
#include <unordered_map>

#include "reference/exec/registry.h"

namespace conformance {

// What the frames of one run share.
struct Session {
  const Registry& registry;
  const RunOptions& options;
  RunResult result;
  std::mutex mutex;

  void check_cancelled() const;
};

// One execution of one graph, with its values by name.
class Frame {
 public:
  Frame(Session& session, const Graph& graph, const Frame* parent);

  Values run(Values inputs);
  // A function's body may leave out the outputs that its caller does not name.
  Values run_function(Values inputs, const std::vector<std::string>& wanted);

  Session& session() const { return session_; }
  const Graph& graph() const { return graph_; }
  int depth() const { return depth_; }

 private:
  void execute(Values inputs);
  void execute(const Node& node);
  Outputs evaluate(const Call& call) const;
  const Value& lookup(std::string_view name) const;

  Session& session_;
  const Graph& graph_;
  const Frame* parent_;
  int depth_;
  std::unordered_map<std::string_view, Value> values_;
};

}  // namespace conformance

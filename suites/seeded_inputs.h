#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "reference/core/graph.h"
#include "suites/input_options.h"

namespace conformance {

// Inputs for a model that comes without any.
class SeededInputs {
 public:
  // Throws UsageError. `graph` must outlive this.
  SeededInputs(const Graph& graph, const InputOptions& options);

  // None for a type that cannot be made up. Symbolic dimensions also follow the `others`.
  Value make(const ValueInfo& input, const Values& others) const;

  // The names of --dim for which these inputs have another length.
  std::set<std::string> overruled_lengths(const Values& inputs) const;
  Strings ranged_inputs() const;

 private:
  // Integers reach `high`, and floats stay below it until they are rounded.
  struct Range {
    double low;
    double high;
  };

  void add_range(const std::string& assignment);
  Shape shape_for(const ValueInfo& input, const Values& others) const;
  int64_t length_of(const std::string& symbol, const Values& others) const;

  const Graph& graph_;
  uint64_t seed_;
  std::map<std::string, Shape> lengths_;  // by the name of a dimension or an input
  std::map<std::string, Range> ranges_;
};

}  // namespace conformance

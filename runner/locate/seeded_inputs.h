#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "reference/core/graph.h"
#include "reports/results/report.h"

namespace conformance {

// Inputs for a model that comes without any.
class SeededInputs {
 public:
  // `lengths` are the arguments of --dim. Throws UsageError. `graph` must outlive this.
  SeededInputs(const Graph& graph, const Strings& lengths, uint64_t seed);

  // None for a type that cannot be made up. Symbolic dimensions also follow the `others`.
  Value make(const ValueInfo& input, const Values& others) const;

 private:
  Shape shape_for(const ValueInfo& input, const Values& others) const;
  int64_t length_of(const std::string& symbol, const Values& others) const;

  const Graph& graph_;
  uint64_t seed_;
  std::map<std::string, Shape> lengths_;  // by the name of a dimension or an input
};

}  // namespace conformance

#pragma once

#include <map>
#include <set>
#include <string>

#include "reference/exec/call.h"
#include "reference/geometry/sliding_window.h"
#include "reports/results/report.h"

namespace conformance {

inline constexpr std::string_view kOverhangFlag = "ceil_mode_overhang";

// The windows of the pooling nodes of one run of the reference, for the contract's window flags.
class PoolingWindows {
 public:
  // Ignores every other kind of node.
  void note(const Call& call);

  const std::set<std::string>& case_flags() const { return case_flags_; }

  // Gives the listed elements of a pooling node's output their windows and flags.
  void annotate(OutputDiff& output) const;

 private:
  struct Pool {
    SlidingWindow geometry;
    bool averages;
    bool has_count_include_pad;
    bool count_include_pad;

    Strings flags_of(const Window& window) const;
  };

  std::set<std::string> case_flags_;
  std::map<std::string, Pool> by_output_;
};

}  // namespace conformance

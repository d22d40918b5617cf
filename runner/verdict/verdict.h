#pragma once

// The one place where compared outputs get their status.

#include <array>
#include <optional>
#include <string>

#include "reports/results/report.h"
#include "runner/verdict/element.h"

namespace conformance {

// How many elements got each Verdict.
using Tally = std::array<int64_t, kVerdictCount>;

struct Explanation {
  Doubt doubt = Doubt::None;
  std::string text;

  explicit operator bool() const { return doubt != Doubt::None; }
};

// All that is known of one backend's outputs for one case.
struct Evidence {
  Strings faults;  // wrong whatever the elements: a count, a type, a shape or a random rule
  Tally tally{};
  Explanation not_compared;  // why an output has no counterpart
  Explanation undecided;     // why elements are neither right nor wrong
  Explanation excuse;        // why wrong outputs may be right after all
  std::string remark;        // on wrong outputs
  // One that the backend saw itself, such as a write out of bounds.
  std::optional<std::string> reported_fault;
};

struct Decision {
  Status status = Status::Pass;  // or Mismatch, or Inconclusive
  Doubt doubt = Doubt::None;
  std::string message;
  Strings flags;
};

Decision decide(const Evidence& evidence);

}  // namespace conformance

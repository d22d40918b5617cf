#pragma once

#include <cstdint>
#include <set>

#include "reference/exec/call.h"

namespace conformance {

// A rough count of what a run of the reference did. Unlike its time, it is the same in every run.
struct Work {
  int64_t operations = 0;
  int64_t longest_sum = 1;  // the most terms that went into one element of one node
  int64_t nodes = 0;
  std::set<DType> types;                 // of the tensors that nodes read or gave
  DType narrow_sums = DType::Undefined;  // a 16-bit type whose values were summed
  bool has_steps = false;                // see Steps

  void note(const Call& call, const Values& outputs);
};

}  // namespace conformance

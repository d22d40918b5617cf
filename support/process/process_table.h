#pragma once

#include <sys/types.h>

#include <cstdint>
#include <set>
#include <vector>

namespace conformance {

struct ProcessInfo {
  pid_t pid = 0;
  pid_t parent = 0;
  int64_t resident_bytes = 0;
};

// `root` and every process below it now, but for the trees of `left_out`.
std::vector<ProcessInfo> process_tree(pid_t root, const std::set<pid_t>& left_out = {});

}  // namespace conformance

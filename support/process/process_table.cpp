#include "support/process/process_table.h"

#include <unistd.h>

#include <cctype>
#include <fstream>
#include <map>
#include <sstream>

#include "support/files.h"

namespace conformance {
namespace {

// "PID (NAME) STATE PARENT ...", where the name may hold anything and field 24 counts pages.
ProcessInfo parse_stat(const std::string& stat) {
  ProcessInfo process{.pid = std::stoi(stat)};
  std::istringstream fields(stat.substr(stat.rfind(')') + 1));
  std::string skipped;
  fields >> skipped >> process.parent;
  for (int field = 5; field < 24; ++field) fields >> skipped;
  fields >> process.resident_bytes;
  process.resident_bytes *= sysconf(_SC_PAGESIZE);
  return process;
}

std::vector<ProcessInfo> follow_children(pid_t root, const std::set<pid_t>& left_out) {
  std::vector<ProcessInfo> tree;
  std::vector<pid_t> found = {root};
  for (size_t i = 0; i < found.size(); ++i) {
    const fs::path folder = fs::path("/proc") / std::to_string(found[i]);
    std::error_code has_ended;
    try {
      tree.push_back(parse_stat(read_file(folder / "stat")));
    } catch (const std::exception&) {
      continue;  // it ended meanwhile
    }
    for (fs::directory_iterator thread(folder / "task", has_ended);
         !has_ended && thread != fs::directory_iterator(); thread.increment(has_ended)) {
      std::ifstream children(thread->path() / "children");
      for (pid_t child = 0; children >> child;) {
        if (!left_out.contains(child)) found.push_back(child);
      }
    }
  }
  return tree;
}

// Its cost grows with the number of processes on the machine.
std::vector<ProcessInfo> scan_all(pid_t root, const std::set<pid_t>& left_out) {
  std::vector<ProcessInfo> tree;
  std::multimap<pid_t, ProcessInfo> by_parent;
  std::error_code no_proc;
  for (const fs::directory_entry& entry : fs::directory_iterator("/proc", no_proc)) {
    if (std::isdigit(entry.path().filename().c_str()[0]) == 0) continue;
    try {
      const ProcessInfo process = parse_stat(read_file(entry.path() / "stat"));
      if (process.pid == root) tree.push_back(process);
      if (!left_out.contains(process.pid)) by_parent.emplace(process.parent, process);
    } catch (const std::exception&) {
      continue;  // it ended meanwhile
    }
  }
  for (size_t i = 0; i < tree.size(); ++i) {
    while (const auto child = by_parent.extract(tree[i].pid)) tree.push_back(child.mapped());
  }
  return tree;
}

}  // namespace

std::vector<ProcessInfo> process_tree(pid_t root, const std::set<pid_t>& left_out) {
  static const bool lists_children = access("/proc/thread-self/children", R_OK) == 0;
  return lists_children ? follow_children(root, left_out) : scan_all(root, left_out);
}

}  // namespace conformance

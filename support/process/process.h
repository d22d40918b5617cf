#pragma once

#include <sys/types.h>

#include <optional>

#include "support/files.h"
#include "support/text.h"

namespace conformance {

struct Command {
  Strings argv;
  StringMap env;    // added to ours
  fs::path folder;  // empty for ours
};

// A child with a socket on `descriptor`, and one pipe for its stdout and stderr.
// Nothing that it starts outlives this object. It must not outlive the thread that made it.
class Process {
 public:
  // Throws FileError if the program cannot be started.
  Process(const Command& command, int descriptor);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Neither blocks.
  int socket() const { return socket_; }
  int output() const { return output_; }

  // As waitpid gives it, once the child has ended.
  std::optional<int> status();
  // Of the whole tree.
  int64_t resident_bytes() const;

 private:
  pid_t pid_ = 0;
  int socket_ = -1;
  int output_ = -1;
  std::optional<int> status_;
};

}  // namespace conformance

#include <csignal>

#include "runner/commands/command_line.h"
#include "runner/run/exit_code.h"
#include "support/standard_output.h"

int main(int argc, char** argv) {
  using namespace conformance;
  // A file above `ulimit -f` is then a failed write like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  const int exit_code = run_command_line(argc, argv);
  return finish_printing() ? exit_code : kExitNothingTested;
}

#include <malloc.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runner/cli/command_line.h"
#include "runner/commands/standard_output.h"
#include "runner/run/exit_code.h"

int main(int argc, char** argv) {
  using namespace conformance;
  // A file above `ulimit -f` is then a failed write like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  // What one case frees, the next needs: do not hand it back to the system in between.
  mallopt(M_MMAP_THRESHOLD, 4 << 20);
  mallopt(M_TRIM_THRESHOLD, 16 << 20);
  mallopt(M_TOP_PAD, 1 << 20);
  const int exit_code = run_command_line(argc, argv);
  const int final_code = finish_printing() ? exit_code : kExitNothingTested;
#ifdef __SANITIZE_ADDRESS__
  return final_code;  // leaks are looked for on the way out
#else
  std::fflush(nullptr);
  std::_Exit(final_code);  // taking ONNX's schemas apart would only cost time
#endif
}

#include "backends/protocol/crash_handler.h"

#include <execinfo.h>
#include <unistd.h>

#include <csignal>
#include <iterator>

namespace conformance::protocol {
namespace {

void* frames[48];

void print_backtrace_and_die(int signal) {
  if (write(STDERR_FILENO, kBacktraceMarker.data(), kBacktraceMarker.size()) > 0) {
    // The first two frames are this handler and the kernel's trampoline.
    const int count = backtrace(frames, std::size(frames));
    if (count > 2) backtrace_symbols_fd(frames + 2, count - 2, STDERR_FILENO);
  }
  raise(signal);
}

}  // namespace

void install_crash_handler() {
  // The first call loads the unwinder, which a signal handler may not do.
  backtrace(frames, 1);

  // A stack of its own, for when the crash is a stack overflow.
  static char stack[1 << 17];
  const stack_t alternate{.ss_sp = stack, .ss_size = sizeof stack};
  sigaltstack(&alternate, nullptr);

  struct sigaction action{};
  action.sa_handler = print_backtrace_and_die;
  action.sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP}) {
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace conformance::protocol

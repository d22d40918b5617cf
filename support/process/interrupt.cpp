#include "support/process/interrupt.h"

#include <atomic>
#include <csignal>

namespace conformance {
namespace {

std::atomic<int> received = 0;

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = [](int signal) { received = signal; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
  // A closed pipe, as in `| head`, must not cost the report.
  std::signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal() { return received; }

}  // namespace conformance

#pragma once

namespace conformance {

// From now on SIGINT, SIGTERM and SIGHUP only ask the run to stop, so that it can write its report.
void catch_interrupts();

// The signal that asked; 0 if none has.
int interrupt_signal();

}  // namespace conformance

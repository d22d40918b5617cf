#pragma once

namespace conformance {

// Any exception is reported on stderr, with exit code 2.
int run_command_line(int argc, char** argv);

}  // namespace conformance

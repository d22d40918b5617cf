#pragma once

#include <string_view>

namespace conformance::protocol {

// The line on stderr after which a dying worker lists its stack, one frame a line.
inline constexpr std::string_view kBacktraceMarker = "\n--- backtrace ---\n";

// On a fatal signal, prints the backtrace and then dies of that signal.
void install_crash_handler();

}  // namespace conformance::protocol

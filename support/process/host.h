#pragma once

// Finding programs and libraries on this machine.

#include <string>
#include <string_view>

#include "support/files.h"
#include "support/text.h"

namespace conformance {

// The folder that holds bin/, lib/, libexec/ and share/, found from this program's own path.
fs::path installation_prefix();

// As a shell would find it, made absolute; empty if there is no such executable.
fs::path find_program(const std::string& name);

// The shared libraries in this process whose file names start with `prefix`.
Strings loaded_libraries(std::string_view prefix);

// A word, or a whole command, that a POSIX shell reads back unchanged.
std::string shell_quote(std::string_view word);
std::string shell_command(const Strings& words);

// "SIGSEGV"
std::string signal_name(int signal);

}  // namespace conformance

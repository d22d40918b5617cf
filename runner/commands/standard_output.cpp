#include "runner/commands/standard_output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "runner/commands/commands.h"

namespace conformance {
namespace {

// Reported only at the end, so that the command still writes its files.
int first_error = 0;

}  // namespace

void print(const std::string& text) {
  const bool is_whole =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!is_whole && first_error == 0) first_error = errno;
}

bool finish_printing() {
  print("");
  if (first_error == EPIPE || std::ferror(stdout) == 0) return true;
  std::fprintf(stderr, "conformance: cannot write to standard output: %s\n",
               std::strerror(first_error != 0 ? first_error : EIO));
  return false;
}

}  // namespace conformance

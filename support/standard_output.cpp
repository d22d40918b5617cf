#include "support/standard_output.h"

#include <cerrno>
#include <cstdio>
#include <cstring>

namespace conformance {
namespace {

int first_error = 0;

}  // namespace

void print(std::string_view text) {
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

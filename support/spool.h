#pragma once

#include <string>
#include <string_view>

#include "support/open_file.h"

namespace conformance {

// The long middle of a file whose beginning is known last. It waits in a nameless file beside the
// destination, so nothing is left behind however the process ends. Throws FileError.
class Spool {
 public:
  // The destination's folder must exist.
  explicit Spool(const fs::path& destination);

  void append(std::string_view text);

  // On any failure the previous destination stays whole.
  void write_between(std::string_view head, std::string_view tail);

 private:
  void flush();

  fs::path destination_;
  OpenFile file_;
  std::string buffer_;
};

}  // namespace conformance

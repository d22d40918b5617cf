#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace conformance {

// The message names the file and the system's reason.
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Nothing trustworthy can be tested: the program prints the message, which names the cause and
// the remedy, and exits 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The caller asked the run to stop.
struct Cancelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A size or count is past a limit.
struct LimitExceeded : std::runtime_error {
  explicit LimitExceeded(const std::string& message, std::string_view setting = {})
      : std::runtime_error(message), setting(setting) {}

  // The same error, with a message that starts with where it arose.
  LimitExceeded in(const std::string& place) const {
    return LimitExceeded(place + ": " + what(), setting);
  }

  std::string_view setting;  // the key under "limits" that raises it; empty for a fixed limit
};

}  // namespace conformance

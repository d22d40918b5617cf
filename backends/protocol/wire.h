#pragma once

// The bytes between the runner and a worker. See docs/protocol.md.

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace conformance::protocol {

inline constexpr int kVersion = 1;
// A descriptor of its own, so that what an engine prints cannot corrupt a message.
inline constexpr int kDescriptor = 3;

struct ProtocolError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A JSON header, then models and values.
using Message = std::vector<std::string>;

std::string to_wire(Message message);

// Collects bytes as they arrive.
class MessageReader {
 public:
  void feed(std::string_view bytes);
  // The next whole message, if there is one. Throws ProtocolError as soon as none can follow.
  std::optional<Message> next();
  bool is_idle() const { return pending_.empty(); }

 private:
  std::string pending_;
};

}  // namespace conformance::protocol

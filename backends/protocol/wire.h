#pragma once

// The bytes between the runner and a worker. See docs/protocol.md.

#include <cstdint>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/text.h"

namespace conformance::protocol {

inline constexpr int kVersion = 1;
// A descriptor of its own, so that what an engine prints cannot corrupt a message.
inline constexpr int kDescriptor = 3;

struct ProtocolError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A JSON header, then models and values.
using Message = Strings;

// The bytes of a message that are still to be sent. A large part is not copied, and is freed as
// soon as it has gone.
class OutgoingMessage {
 public:
  OutgoingMessage() = default;
  explicit OutgoingMessage(Message message);

  bool is_sent() const { return pieces_.empty(); }
  std::string_view next_bytes() const { return std::string_view(pieces_.front()).substr(sent_); }
  void note_sent(size_t count);

 private:
  std::deque<std::string> pieces_;
  size_t sent_ = 0;  // of the first piece
};

std::string to_wire(Message message);

// Collects bytes as they arrive, straight into the parts of a message.
class MessageReader {
 public:
  void feed(std::string_view bytes);
  // The next whole message, if there is one. Throws ProtocolError as soon as none can follow.
  std::optional<Message> next();
  bool is_idle() const {
    return whole_.empty() && field_.empty() && !part_count_ && error_.empty();
  }

 private:
  void read_field(std::string_view& bytes);
  void read_part(std::string_view& bytes);

  std::deque<Message> whole_;
  std::string error_;
  std::string field_;  // the start of a message, or a part's length, as far as it has come
  std::optional<uint32_t> part_count_;
  std::optional<uint32_t> part_length_;
  Message parts_;
};

}  // namespace conformance::protocol

#pragma once

#include <chrono>
#include <functional>
#include <string>

#include "backends/protocol/wire.h"
#include "support/process/process.h"

namespace conformance {

struct Allowance {
  double seconds;
  int64_t memory_bytes;
};

// Why a worker gave no answer. It is of no further use after one.
struct Fault {
  enum class Kind { Died, TimedOut, OutOfMemory, Flooded, Garbled };

  Kind kind;
  std::string message;
  int wait_status = 0;  // for Died
};

// Talks to one worker process, and trusts it with nothing: no call blocks past its allowance.
class Channel {
 public:
  explicit Channel(Command command);

  // Sends a message and hands each one that comes back to `accept`, until that returns true.
  // A ProtocolError from `accept` is a Garbled fault. Throws Cancelled on an interrupt.
  std::optional<Fault> exchange(protocol::Message message, const Allowance& allowance,
                                const std::function<bool(protocol::Message)>& accept);

  // The end of what the worker printed during the last exchange.
  std::string output_tail() const;

  // What the worker wrote to its stage file during a request, if anything.
  std::string noted_stage(int64_t request_id) const;

  // Hangs up, and gives the worker a moment to end by itself.
  void close();

 private:
  using Clock = std::chrono::steady_clock;

  void send_some(protocol::OutgoingMessage& unsent);
  // Whether anything came from the socket.
  bool wait_and_transfer(protocol::OutgoingMessage& unsent);
  bool read_socket();
  bool read_output();
  std::optional<Fault> death();

  TemporaryFolder temporary_;  // the worker's TMPDIR, which must outlive it
  Process process_;
  protocol::MessageReader reader_;
  bool socket_is_open_ = true;
  bool output_is_open_ = true;
  std::string output_;
  int64_t output_bytes_ = 0;
  int64_t reply_bytes_ = 0;
};

}  // namespace conformance

#include "runner/supervise/channel.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "backends/protocol/stage_file.h"
#include "reference/core/limit_settings.h"
#include "reference/core/require.h"
#include "support/process/host.h"
#include "support/process/interrupt.h"

namespace conformance {
namespace {

using namespace std::chrono_literals;

constexpr size_t kTailBytes = 16 << 10;
constexpr int64_t kFloodMiB = 256;
constexpr auto kMemoryCheckInterval = 100ms;
constexpr auto kTimeToLeave = 2s;
constexpr std::string_view kStageFile = ".stage";

Command with_own_variables(Command command, const fs::path& folder) {
  command.env["TMPDIR"] = folder;
  command.env[protocol::kStageFileVariable] = folder / kStageFile;
  write_file(folder / kStageFile, "");
  command.env[kLimitsVariable] = limits_text();
  return command;
}

// Reads once. Returns what came, and clears `is_open` at the end of the stream.
std::string_view read_some(int descriptor, bool& is_open) {
  thread_local char buffer[1 << 16];
  if (!is_open) return {};
  const ssize_t count = read(descriptor, buffer, sizeof buffer);
  if (count > 0) return {buffer, static_cast<size_t>(count)};
  is_open = count < 0 && (errno == EAGAIN || errno == EINTR);
  return {};
}

}  // namespace

Channel::Channel(Command command)
    : process_(with_own_variables(std::move(command), temporary_.path()), protocol::kDescriptor) {}

bool Channel::read_socket() {
  const std::string_view bytes = read_some(process_.socket(), socket_is_open_);
  reader_.feed(bytes);
  reply_bytes_ += std::ssize(bytes);
  return !bytes.empty();
}

bool Channel::read_output() {
  const std::string_view bytes = read_some(process_.output(), output_is_open_);
  output_ += bytes;
  output_bytes_ += std::ssize(bytes);
  if (output_.size() > kTailBytes) output_.erase(0, output_.size() - kTailBytes);
  return !bytes.empty();
}

void Channel::send_some(protocol::OutgoingMessage& unsent) {
  const std::string_view bytes = unsent.next_bytes();
  const ssize_t sent = send(process_.socket(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  if (sent > 0) unsent.note_sent(sent);
  if (sent < 0 && errno == EPIPE) unsent = {};
}

bool Channel::wait_and_transfer(protocol::OutgoingMessage& unsent) {
  pollfd watched[] = {
      {socket_is_open_ ? process_.socket() : -1,
       static_cast<short>(unsent.is_sent() ? POLLIN : POLLIN | POLLOUT)},
      {output_is_open_ ? process_.output() : -1, POLLIN},
  };
  // A worker that has hung up is about to end.
  poll(watched, 2, socket_is_open_ ? 20 : 1);
  if ((watched[0].revents & POLLOUT) != 0) send_some(unsent);
  if (watched[1].revents != 0) read_output();
  return (watched[0].revents & ~POLLOUT) != 0 && read_socket();
}

std::optional<Fault> Channel::death() {
  const std::optional<int> status = process_.status();
  // What it sent before it ended may still be a whole answer.
  if (!status || read_socket()) return std::nullopt;
  read_output();
  return Fault{
      Fault::Kind::Died,
      WIFSIGNALED(*status)
          ? fmt::format("the worker died of {}", signal_name(WTERMSIG(*status)))
          : fmt::format("the worker exited with code {} before it answered", WEXITSTATUS(*status)),
      *status};
}

std::optional<Fault> Channel::exchange(protocol::Message message, const Allowance& allowance,
                                       const std::function<bool(protocol::Message)>& accept) {
  protocol::OutgoingMessage unsent(std::move(message));
  output_.clear();
  output_bytes_ = reply_bytes_ = 0;
  const Clock::time_point start = Clock::now();
  Clock::time_point memory_check = start + kMemoryCheckInterval;

  send_some(unsent);
  while (true) {
    require<Cancelled>(interrupt_signal() == 0, "interrupted");
    const bool has_spoken = wait_and_transfer(unsent);
    std::optional<Fault> died = has_spoken ? std::nullopt : death();
    try {
      while (std::optional<protocol::Message> answer = reader_.next()) {
        if (!accept(std::move(*answer))) continue;
        require<protocol::ProtocolError>(unsent.is_sent() && reader_.is_idle(),
                                         "the worker spoke out of turn");
        read_output();
        return std::nullopt;
      }
    } catch (const protocol::ProtocolError& error) {
      return Fault{Fault::Kind::Garbled,
                   fmt::format("the worker's reply is garbled: {}", error.what())};
    } catch (const LimitExceeded& error) {
      return Fault{Fault::Kind::Garbled,
                   "the worker's reply is refused: " + message_with_remedy(error)};
    }
    if (died) return died;

    if (output_bytes_ > kFloodMiB << 20 || reply_bytes_ > allowance.memory_bytes) {
      return Fault{
          Fault::Kind::Flooded,
          fmt::format(
              "stopped for flooding: it printed over {} MiB, or sent more than its memory limit",
              kFloodMiB)};
    }
    const Clock::time_point now = Clock::now();
    if (std::chrono::duration<double>(now - start).count() > allowance.seconds) {
      return Fault{Fault::Kind::TimedOut,
                   fmt::format("no answer within {} s", number_text(allowance.seconds))};
    }
    if (now < memory_check) continue;
    if (process_.resident_bytes() > allowance.memory_bytes) {
      return Fault{Fault::Kind::OutOfMemory,
                   fmt::format("killed for using over {} MiB of memory (memory_limit_mb)",
                               allowance.memory_bytes >> 20)};
    }
    memory_check = Clock::now() + kMemoryCheckInterval;
  }
}

std::string Channel::output_tail() const {
  // The folder's name differs from run to run, and a report should not.
  return replace_all(output_, temporary_.path().native(), "$TMPDIR");
}

std::string Channel::noted_stage(int64_t request_id) const {
  return protocol::noted_stage(temporary_.path() / kStageFile, request_id);
}

void Channel::close() {
  shutdown(process_.socket(), SHUT_WR);
  const Clock::time_point deadline = Clock::now() + kTimeToLeave;
  protocol::OutgoingMessage nothing;
  while (!process_.status() && Clock::now() < deadline && interrupt_signal() == 0) {
    wait_and_transfer(nothing);
  }
}

}  // namespace conformance

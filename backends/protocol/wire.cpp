#include "backends/protocol/wire.h"

#include <cstring>
#include <utility>

#include "reference/core/require.h"

namespace conformance::protocol {
namespace {

constexpr std::string_view kMagic = "CNFM";
constexpr uint32_t kMostParts = 1 << 20;
constexpr uint32_t kLongestPart = 0x7FFFFFFF;  // protobuf's own limit

void append_count(std::string& bytes, size_t count) {
  require<ProtocolError>(count <= kLongestPart, "a message part is above 2 GiB");
  const auto narrow = static_cast<uint32_t>(count);
  bytes.append(reinterpret_cast<const char*>(&narrow), sizeof narrow);
}

// The count that `field` ends in.
uint32_t count_in(std::string_view field, uint32_t most) {
  uint32_t count = 0;
  std::memcpy(&count, field.data() + field.size() - sizeof count, sizeof count);
  require<ProtocolError>(count <= most, "a message claims a length of {}", count);
  return count;
}

void fill_up(std::string& text, size_t length, std::string_view& bytes) {
  const std::string_view taken = bytes.substr(0, length - text.size());
  text += taken;
  bytes.remove_prefix(taken.size());
}

}  // namespace

OutgoingMessage::OutgoingMessage(Message message) : pieces_{std::string(kMagic)} {
  constexpr size_t kLargePart = 1 << 16;
  append_count(pieces_.back(), message.size());
  for (std::string& part : message) {
    append_count(pieces_.back(), part.size());
    if (part.size() < kLargePart) {
      pieces_.back() += part;
    } else {
      pieces_.push_back(std::move(part));
      pieces_.emplace_back();
    }
  }
  if (pieces_.back().empty()) pieces_.pop_back();
}

void OutgoingMessage::note_sent(size_t count) {
  sent_ += count;
  if (sent_ < pieces_.front().size()) return;
  pieces_.pop_front();
  sent_ = 0;
}

std::string to_wire(Message message) {
  std::string bytes;
  for (OutgoingMessage rest(std::move(message)); !rest.is_sent();
       rest.note_sent(rest.next_bytes().size())) {
    bytes += rest.next_bytes();
  }
  return bytes;
}

void MessageReader::feed(std::string_view bytes) {
  try {
    while (!bytes.empty() && error_.empty()) {
      if (!part_length_) read_field(bytes);
      if (part_length_) read_part(bytes);
    }
  } catch (const ProtocolError& error) {
    error_ = error.what();
  }
}

void MessageReader::read_field(std::string_view& bytes) {
  const size_t length = sizeof(uint32_t) + (part_count_ ? 0 : kMagic.size());
  fill_up(field_, length, bytes);
  require<ProtocolError>(part_count_ || kMagic.starts_with(field_.substr(0, kMagic.size())),
                         "a message does not start with '{}'", kMagic);
  if (field_.size() < length) return;
  if (part_count_) {
    part_length_ = count_in(field_, kLongestPart);
    parts_.emplace_back();
  } else {
    part_count_ = count_in(field_, kMostParts);
    require<ProtocolError>(*part_count_ > 0, "a message has no header");
  }
  field_.clear();
}

void MessageReader::read_part(std::string_view& bytes) {
  // A claimed length is believed only once a share of it has come, which is then copied once.
  constexpr size_t kShare = 64;
  std::string& part = parts_.back();
  if ((part.size() + bytes.size()) * kShare >= *part_length_) part.reserve(*part_length_);
  fill_up(part, *part_length_, bytes);
  if (part.size() < *part_length_) return;
  part_length_.reset();
  if (parts_.size() < *part_count_) return;
  part_count_.reset();
  whole_.push_back(std::exchange(parts_, {}));
}

std::optional<Message> MessageReader::next() {
  if (whole_.empty()) {
    require<ProtocolError>(error_.empty(), "{}", error_);
    return std::nullopt;
  }
  Message message = std::move(whole_.front());
  whole_.pop_front();
  return message;
}

}  // namespace conformance::protocol

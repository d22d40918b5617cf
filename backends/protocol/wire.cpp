#include "backends/protocol/wire.h"

#include <cstdint>
#include <cstring>
#include <utility>

#include "reference/core/errors.h"
#include "reference/onnx_io/moving_bytes.h"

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

std::optional<uint32_t> take_count(std::string_view& bytes, uint32_t most) {
  uint32_t count = 0;
  if (bytes.size() < sizeof count) return std::nullopt;
  std::memcpy(&count, bytes.data(), sizeof count);
  bytes.remove_prefix(sizeof count);
  require<ProtocolError>(count <= most, "a message claims a length of ", count);
  return count;
}

}  // namespace

std::string to_wire(Message message) {
  size_t size = kMagic.size() + sizeof(uint32_t);
  for (const std::string& part : message) size += sizeof(uint32_t) + part.size();
  std::string bytes(kMagic);
  bytes.reserve(size);
  append_count(bytes, message.size());
  for (std::string& part : message) {
    append_count(bytes, part.size());
    append_moving(bytes, part);
  }
  return bytes;
}

void MessageReader::feed(std::string_view bytes) {
  if (pending_.size() + bytes.size() > pending_.capacity()) {
    std::string larger;
    larger.reserve(2 * pending_.size() + bytes.size());
    append_moving(larger, pending_);
    pending_ = std::move(larger);
  }
  pending_ += bytes;
}

std::optional<Message> MessageReader::next() {
  std::string_view rest = pending_;
  require<ProtocolError>(kMagic.starts_with(rest.substr(0, kMagic.size())),
                         "a message does not start with '", kMagic, "'");
  if (rest.size() < kMagic.size()) return std::nullopt;
  rest.remove_prefix(kMagic.size());

  const std::optional<uint32_t> count = take_count(rest, kMostParts);
  if (!count) return std::nullopt;
  require<ProtocolError>(*count > 0, "a message has no header");
  std::vector<std::span<char>> parts;
  while (parts.size() < *count) {
    const std::optional<uint32_t> length = take_count(rest, kLongestPart);
    if (!length || rest.size() < *length) return std::nullopt;
    parts.push_back(std::span(pending_).last(rest.size()).first(*length));
    rest.remove_prefix(*length);
  }
  Message message(parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    message[i].reserve(parts[i].size());
    append_moving(message[i], parts[i]);
  }
  pending_ = std::string(rest);
  return message;
}

}  // namespace conformance::protocol

#include "reference/onnx_io/large_tensor.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <onnx/onnx_pb.h>

#include <climits>
#include <utility>

#include "reference/onnx_io/moving_bytes.h"
#include "reference/onnx_io/raw_data.h"

namespace conformance {
namespace {

using google::protobuf::internal::WireFormatLite;
using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;

constexpr size_t kSmallest = 1 << 16;
constexpr uint8_t kRawDataTag = WireFormatLite::MakeTag(onnx::TensorProto::kRawDataFieldNumber,
                                                        WireFormatLite::WIRETYPE_LENGTH_DELIMITED);

bool has_whole_bytes(DType dtype) { return dtype != DType::String && info(dtype).bits % 8 == 0; }

// Parses all but the first raw_data field into `proto`, and returns that field's contents.
std::span<char> split_off_raw_data(std::string& bytes, onnx::TensorProto& proto) {
  CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  size_t field_start = 0;
  for (uint32_t tag = stream.ReadTag(); tag != kRawDataTag; tag = stream.ReadTag()) {
    if (tag == 0 || !WireFormatLite::SkipField(&stream, tag)) return {};
    field_start = stream.CurrentPosition();
  }
  uint64_t length = 0;
  if (!stream.ReadVarint64(&length)) return {};
  const size_t start = stream.CurrentPosition();
  const std::string_view all = bytes;
  const bool is_whole = length <= all.size() - start &&
                        proto.ParseFromString(all.substr(0, field_start)) &&
                        proto.MergeFromString(all.substr(start + length));
  return is_whole ? std::span(bytes).subspan(start, length) : std::span<char>();
}

}  // namespace

std::optional<Tensor> take_large_tensor(std::string& bytes) {
  if (bytes.size() < kSmallest || bytes.size() >= INT_MAX) return std::nullopt;
  onnx::TensorProto proto;
  const std::span<char> raw = split_off_raw_data(bytes, proto);
  if (raw.empty() || proto.has_raw_data() || proto.has_segment() || proto.data_type() == 0 ||
      proto.data_location() == onnx::TensorProto::EXTERNAL) {
    return std::nullopt;
  }
  const DType dtype = dtype_from_onnx(proto.data_type());
  Shape shape(proto.dims().begin(), proto.dims().end());
  if (!has_whole_bytes(dtype) || raw_data_size(dtype, shape) != std::ssize(raw))
    return std::nullopt;
  TensorBuilder tensor(dtype, std::move(shape));
  move_bytes(raw, tensor.bytes().data());
  return std::move(tensor).finish();
}

std::optional<std::string> serialize_large_tensor(const Tensor& tensor, std::string_view name) {
  const std::span<const std::byte> raw = tensor.bytes();
  if (raw.size() < kSmallest || !has_whole_bytes(tensor.dtype())) return std::nullopt;
  onnx::TensorProto proto;
  if (!name.empty()) proto.set_name(name);
  proto.set_data_type(static_cast<int>(tensor.dtype()));
  for (const int64_t length : tensor.shape()) proto.add_dims(length);
  uint8_t field[16] = {kRawDataTag};
  const size_t field_size = CodedOutputStream::WriteVarint64ToArray(raw.size(), field + 1) - field;

  std::string bytes = proto.SerializeAsString();
  const size_t size = bytes.size() + field_size + raw.size();
  if (size >= INT_MAX) return std::nullopt;
  bytes.reserve(size);
  bytes.append(reinterpret_cast<const char*>(field), field_size);
  bytes.append(reinterpret_cast<const char*>(raw.data()), raw.size());
  return bytes;
}

}  // namespace conformance

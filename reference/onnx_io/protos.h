#pragma once

// Conversions between our types and ONNX's protos. This header takes seconds to compile; most
// code wants value_io.h or model_io.h.

#include <onnx/onnx_pb.h>

#include <string_view>

#include "reference/core/value.h"
#include "support/files.h"

namespace conformance {

Tensor tensor_from_proto(const onnx::TensorProto& proto);
Tensor dense_tensor_from_proto(const onnx::SparseTensorProto& proto);
void tensor_to_proto(const Tensor& tensor, onnx::TensorProto& proto);

Type type_from_proto(const onnx::TypeProto& proto);
void type_to_proto(const Type& type, onnx::TypeProto& proto);

// Refuses, without reading it, a file that is too large to be one message.
std::string read_proto_file(const fs::path& path);

// Throws InvalidModel, naming `what`, unless `bytes` is a whole message.
void parse_proto(std::string_view bytes, google::protobuf::MessageLite& proto,
                 std::string_view what);

}  // namespace conformance

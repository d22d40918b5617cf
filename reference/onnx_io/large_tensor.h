#pragma once

// A TensorProto of plain raw data, read and written without the copy that protobuf would make.
// Anything else, every fault included, is left to protobuf by giving nothing.

#include <optional>
#include <string>
#include <string_view>

#include "reference/core/tensor.h"

namespace conformance {

// If it gives a tensor, `bytes` is used up.
std::optional<Tensor> take_large_tensor(std::string& bytes);

std::optional<std::string> serialize_large_tensor(const Tensor& tensor, std::string_view name);

}  // namespace conformance

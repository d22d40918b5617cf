#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace conformance::fuzz {

// Changes the attributes, tensors, types, wiring or opset of a packed case. Changing its bytes
// would rarely get past protobuf and ONNX's checker. Empty if the result cannot be written.
std::string mutate_case(std::string_view packed, uint64_t seed);

}  // namespace conformance::fuzz

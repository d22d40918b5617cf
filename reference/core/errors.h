#pragma once

#include <stdexcept>

#include "reference/core/text.h"

namespace conformance {

// A model, tensor or file breaks a rule of ONNX.
struct InvalidModel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request may be valid, but this engine does not implement it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// A size or count is past one of the Limits.
struct LimitExceeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The caller asked the run to stop.
struct Cancelled : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <typename Error = InvalidModel, typename... Parts>
[[noreturn]] void fail(const Parts&... message) {
  throw Error(concat(message...));
}

// States a rule of the spec. The interpreter adds the node's name and operator to the message.
template <typename Error = InvalidModel, typename... Parts>
void require(bool holds, const Parts&... rule) {
  if (!holds) [[unlikely]] {
    fail<Error>(rule...);
  }
}

}  // namespace conformance

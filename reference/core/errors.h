#pragma once

#include "support/errors.h"

namespace conformance {

// A model, tensor or file breaks a rule of ONNX.
struct InvalidModel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The request may be valid, but this engine does not implement it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Programs that use the library have this form too. require.h has those that format a message.
inline void require(bool holds, const char* rule) {
  if (!holds) throw InvalidModel(rule);
}

}  // namespace conformance

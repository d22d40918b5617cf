#pragma once

#include <string_view>
#include <vector>

#include "reference/core/require.h"

namespace conformance::fuzz {

// `run` lets no error out that is a proper answer to bad input. Whatever escapes it is a fault.
struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
};

// Readers of tensors, models and images.
std::vector<Target> data_targets();
// Readers of the runner's files and of messages.
std::vector<Target> runner_targets();

// A property that must hold for every input.
inline void expect(bool holds, std::string_view property) {
  require<std::logic_error>(holds, "broken property: {}", property);
}

// False if the input was refused with one of `Errors`.
template <typename... Errors, typename Action>
bool survives(const Action& action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    if (((dynamic_cast<const Errors*>(&error) == nullptr) && ...)) throw;
    return false;
  }
}

// False if the reference refused the input with one of its own errors.
template <typename Action>
bool accepts(const Action& action) {
  return survives<InvalidModel, Unsupported, LimitExceeded>(action);
}

}  // namespace conformance::fuzz

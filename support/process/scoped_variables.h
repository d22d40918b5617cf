#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/text.h"

namespace conformance {

// Sets environment variables until it is destroyed. Only while no other thread runs.
class ScopedVariables {
 public:
  explicit ScopedVariables(const StringMap& variables);
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;
  ~ScopedVariables();

 private:
  std::map<std::string, std::optional<std::string>> previous_;
};

}  // namespace conformance

#pragma once

#include <map>
#include <optional>
#include <string>

namespace conformance {

// Sets environment variables until it is destroyed. Only while no other thread runs.
class ScopedVariables {
 public:
  explicit ScopedVariables(const std::map<std::string, std::string>& variables);
  ScopedVariables(const ScopedVariables&) = delete;
  ScopedVariables& operator=(const ScopedVariables&) = delete;
  ~ScopedVariables();

 private:
  std::map<std::string, std::optional<std::string>> previous_;
};

}  // namespace conformance

#include "support/process/scoped_variables.h"

#include <cstdlib>

namespace conformance {

ScopedVariables::ScopedVariables(const StringMap& variables) {
  for (const auto& [name, value] : variables) {
    const char* old = std::getenv(name.c_str());
    previous_[name] = old == nullptr ? std::nullopt : std::optional<std::string>(old);
    setenv(name.c_str(), value.c_str(), 1);
  }
}

ScopedVariables::~ScopedVariables() {
  for (const auto& [name, old] : previous_) {
    if (old) {
      setenv(name.c_str(), old->c_str(), 1);
    } else {
      unsetenv(name.c_str());
    }
  }
}

}  // namespace conformance

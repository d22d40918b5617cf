#include "support/glob.h"

#include <fnmatch.h>

namespace conformance {

bool glob_matches(const std::string& pattern, const std::string& name) {
  return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

bool is_glob(std::string_view pattern) {
  return pattern.find_first_of("*?[\\") != std::string_view::npos;
}

std::string glob_escape(std::string_view name) {
  std::string pattern;
  for (const char& c : name) {
    if (is_glob({&c, 1})) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace conformance

#include "runner/cli/shipped_configs.h"

#include <algorithm>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "runner/config/usage_error.h"

namespace conformance {
namespace {

fs::path folder() { return installation_prefix() / "share" / "conformance" / "configs"; }

std::vector<std::string> names() {
  std::vector<std::string> found;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(folder(), absent)) {
    const fs::path name = entry.path().stem();
    // Expectations are NAME.expected.json.
    if (entry.path().extension() == ".json" && !name.has_extension()) found.push_back(name);
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace

std::string config_path(const std::string& argument) {
  if (argument.empty() || argument.find_first_of("./") != std::string::npos) return argument;
  if (fs::exists(argument) && !fs::is_directory(argument)) return argument;
  const fs::path shipped = folder() / (argument + ".json");
  require<UsageError>(fs::exists(shipped), "no such file, and ",
                      unknown_name_message("shipped config", argument, names()));
  return shipped;
}

std::string describe_shipped_configs() {
  return concat("--config takes a file, or the name of a shipped config:\n  ", join(names(), " "),
                "\nThose are in ", folder().string());
}

}  // namespace conformance

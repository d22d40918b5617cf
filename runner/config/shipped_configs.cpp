#include "runner/config/shipped_configs.h"

#include <algorithm>

#include "reference/core/require.h"
#include "support/process/host.h"
#include "support/unknown_names.h"

namespace conformance {
namespace {

fs::path folder() { return installation_prefix() / "share" / "conformance" / "configs"; }

bool is_bare_name(const std::string& argument) {
  const bool is_word = !argument.empty() && argument.find_first_of("./") == std::string::npos;
  return is_word && (!fs::exists(argument) || fs::is_directory(argument));
}

Strings names() {
  Strings found;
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
  const fs::path shipped = folder() / (argument + ".json");
  return is_bare_name(argument) && fs::exists(shipped) ? shipped.string() : argument;
}

void require_known_config(const std::string& path) {
  if (!is_bare_name(path)) return;
  fail<UsageError>("no such file, and {}", unknown_name_message("shipped config", path, names()));
}

std::string describe_shipped_configs() {
  return fmt::format(
      "--config takes a file, or the name of a shipped config:\n  {}\nThose are in {}",
      join(names(), " "), folder().string());
}

}  // namespace conformance

#pragma once

#include <string>

namespace conformance {

// What --config means: a word with no dot or slash names a shipped config, unless it is a file.
std::string config_path(const std::string& argument);

// Throws UsageError for such a word that names none.
void require_known_config(const std::string& path);

// Their names and their folder, for --help.
std::string describe_shipped_configs();

}  // namespace conformance

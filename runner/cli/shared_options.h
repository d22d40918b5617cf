#pragma once

#include <string>

#include "runner/cli/command_line.h"
#include "runner/run/arguments.h"

namespace CLI {
class Option;
}

namespace conformance {

// An option that takes a config file, or the name of a shipped one.
CLI::Option* add_config(CLI::App& command, const std::string& name, fs::path& config,
                        const std::string& help);

// An option that is given once for each value, so that it swallows no positional argument.
void add_repeated(CLI::App& command, const std::string& name, Strings& values,
                  const std::string& placeholder, const std::string& help);

// Which cases run, and how they are judged.
void add_run_options(CLI::App& run, RunArguments& a);

void add_ci_options(CLI::App& command, CiOutputs& ci);

}  // namespace conformance

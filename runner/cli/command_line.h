#pragma once

#include <functional>

namespace CLI {
class App;
}

namespace conformance {

// The chosen command, ready to run. It returns the exit code.
using Action = std::function<int()>;

// Each adds subcommands that set `action` when they are chosen. CLI11 is slow to compile, so
// these files only declare options.
void add_core_commands(CLI::App& app, Action& action);
void add_ci_commands(CLI::App& app, Action& action);
void add_examining_commands(CLI::App& app, Action& action);

// All of main(). Any exception is reported on stderr, with exit code 2.
int run_command_line(int argc, char** argv);

}  // namespace conformance

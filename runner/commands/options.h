#pragma once

// Options that several commands have.

#include <CLI/CLI.hpp>

#include "runner/gate/gate.h"
#include "runner/locate/subject.h"

namespace conformance {

// An option that takes a config file, or the name of a shipped one.
CLI::Option* add_config(CLI::App& command, const std::string& name, ConfigFile& config,
                        const std::string& help);

// An option that is given once for each value, so that it swallows no positional argument.
void add_repeated(CLI::App& command, const std::string& name, Strings& values,
                  const std::string& placeholder, const std::string& help);

// Where the inputs of a model file come from.
void add_input_options(CLI::App& command, InputOptions& a);

// Which cases run, and how they are judged.
void add_run_options(CLI::App& run, RunArguments& a);

void add_ci_options(CLI::App& command, CiOutputs& ci);
void add_gate_options(CLI::App& command, GateOptions& options);
void add_subject_options(CLI::App& command, SubjectArguments& a);

}  // namespace conformance

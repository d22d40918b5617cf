#pragma once

// The commands behind the command line. Each prints its results and returns the exit code.

#include <string>

#include "reports/digest.h"
#include "runner/run/arguments.h"

namespace conformance {

int run_command(const RunArguments& arguments);

// Prints a report as `run` does at its end.
int finish_with_report(const Report& report, const Digest& digest, const fs::path& out);

int show_command(const fs::path& report, const std::string& case_glob, const Strings& backends);

struct ExecArguments {
  fs::path model;
  Strings inputs;  // NAME=FILE
  fs::path out;
  std::string format;  // "pb" or "npy"; empty to follow the inputs
  bool save_intermediates = false;
  int threads = 0;  // 0: one for each core
};
int exec_command(const ExecArguments& arguments);

int list_command(const std::string& what, const Strings& suites);

// Becomes the exporter, so it returns only on an error.
int export_command(const std::string& python, const fs::path& out);

void print(const std::string& text);

}  // namespace conformance

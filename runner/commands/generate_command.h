#pragma once

#include "runner/run/arguments.h"

namespace conformance {

struct GenerateArguments {
  std::string suite;
  Strings case_globs;
  Strings operators;
  std::string seed;  // as typed; the suite checks them
  std::string budget;
  bool keeps_open_cases = false;
  fs::path out;
};

int generate_command(const GenerateArguments& arguments);

}  // namespace conformance

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/results/report.h"

namespace conformance {

// One fact that two reports state differently. A side is empty if its report lacks the fact.
struct Difference {
  std::string name;  // "cpu", "variables.XLA_FLAGS", "backends.ort.files.libonnxruntime.so.sha256"
  std::optional<std::string> before;
  std::optional<std::string> after;
  // It may differ between the machines of one job: hardware, host names, where a file lies.
  bool is_about_machine = false;
  // A backend loads some files only for some cases.
  bool is_about_file = false;
};

// The hosts, variables, options, and the backends' versions, options and files. Sorted by name.
std::vector<Difference> environment_differences(const Report& before, const Report& after);

// "(none)" for a missing side. Hashes are cut short.
std::string side_text(const Difference& difference, const std::optional<std::string>& side);

// "backends.ort.version: 1.20.1 -> 1.21.1"
std::string describe(const Difference& difference);

}  // namespace conformance

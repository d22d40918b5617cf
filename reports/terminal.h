#pragma once

#include <string>

#include "reports/results/digest.h"

namespace conformance {

// Whether a descriptor is a terminal that understands escape codes.
bool is_terminal(int descriptor);

struct TerminalStyle {
  bool has_colour = false;
  size_t most_elements = 8;  // for each output
  size_t most_lines = 10;    // of stderr, and of a backtrace

  // For stdout, and mindful of NO_COLOR.
  static TerminalStyle detect();
};

// One result in full: its elements as a table, with flags, cause and repro command.
std::string format_result(const Result& result, const TerminalStyle& style);

// The unexpected results, the warnings, and a summary for each backend.
std::string format_report(const Report& report, const Digest& digest, const TerminalStyle& style);

}  // namespace conformance

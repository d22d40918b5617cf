#pragma once

// The commands that work on reports. Each prints its results and returns the exit code.

#include <string>
#include <vector>

#include "reports/digest.h"
#include "runner/gate/gate.h"
#include "runner/replay/replay.h"
#include "runner/run/arguments.h"

namespace conformance {

// A report, or a config that is run to make one.
struct GateSide {
  fs::path report;
  fs::path config;
  Strings variables;  // NAME=VALUE, for that run
};

struct GateArguments {
  GateSide baseline;
  GateSide candidate;
  RunArguments run;  // its config serves a side that names nothing itself
  GateOptions options;
};
int gate_command(const GateArguments& arguments);

int merge_command(const std::vector<fs::path>& reports, const fs::path& out, const CiOutputs& ci);

int replay_command(const ReplayArguments& arguments);

struct ReportArguments {
  fs::path report;  // or a gate.json
  std::string format = "markdown";
  fs::path out;       // standard output if empty
  fs::path baseline;  // to show the gate from there to `report`
  GateOptions gate;
};
int report_command(const ReportArguments& arguments);

// Before the work starts, so that a command that fails leaves no earlier verdict behind.
void clear_ci_outputs(const CiOutputs& ci);
// Only JUnit needs the results in `report`.
void write_ci_outputs(const Report& report, const Digest& digest, const CiOutputs& ci);

}  // namespace conformance

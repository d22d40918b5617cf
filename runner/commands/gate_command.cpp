#include <cstdio>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "reports/markdown.h"
#include "reports/report_json.h"
#include "reports/text_table.h"
#include "runner/commands/ci_commands.h"
#include "runner/commands/commands.h"
#include "runner/commands/output_draft.h"
#include "runner/config/scoped_variables.h"
#include "runner/config/usage_error.h"
#include "runner/config/variables.h"
#include "runner/gate/gate_output.h"
#include "runner/run/exit_code.h"
#include "runner/run/plan.h"
#include "runner/run/run.h"

namespace conformance {
namespace {

constexpr const char* kJson = "gate.json";
constexpr const char* kSummary = "gate.md";

// Construction checks all that it can, so that a typo in the candidate does not show only after
// the baseline's run.
class ReportSource {
 public:
  ReportSource(const GateSide& side, const RunArguments& shared, std::string role)
      : role_(std::move(role)), run_(shared) {
    if (!side.report.empty()) {
      require<UsageError>(side.config.empty() && side.variables.empty(), "--", role_,
                          " names a finished report, so it takes no config and no variables");
      report_ = read_report(side.report);
      return;
    }
    if (!side.config.empty()) run_.config = side.config;
    require<UsageError>(!run_.config.empty(), "there is no ", role_, "; pass --", role_,
                        " REPORT, --", role_, "-config FILE or --config FILE");
    run_.out /= role_;
    for (const std::string& assignment : side.variables) {
      const size_t sign = assignment.find('=');
      require<UsageError>(sign != std::string::npos && sign > 0, "--", role_,
                          "-env takes NAME=VALUE, not '", assignment, "'");
      variables_[assignment.substr(0, sign)] = assignment.substr(sign + 1);
    }
    const ScopedVariables scope(variables_);
    effective_config(run_);
  }

  bool has_to_run() const { return !report_; }

  const Report& get() {
    if (report_) return *report_;
    std::fputs(concat("Running the ", role_, "\n").c_str(), stderr);
    const ScopedVariables scope(variables_);
    report_ = run_config(run_, KeepResults::Yes).report;
    require<UsageError>(report_->complete, "the ", role_, "'s run was interrupted");
    add_variables_to_repros();
    return *report_;
  }

 private:
  // A repro command sets those that the config read, but not such as LD_LIBRARY_PATH.
  void add_variables_to_repros() {
    std::string assignments;
    for (const auto& [name, value] : variables_) {
      if (is_secret(name) || report_->invocation.config_variables.contains(name)) continue;
      assignments += concat(name, "=", shell_quote(value), " ");
    }
    if (assignments.empty()) return;
    for (Result& result : report_->results) {
      if (!result.repro.empty()) result.repro.insert(0, assignments);
    }
    write_report(*report_, run_.out);
  }

  std::string role_;
  RunArguments run_;
  StringMap variables_;
  std::optional<Report> report_;
};

bool shapes_a_run(const RunArguments& run) {
  return !run.config.empty() || !run.case_globs.empty() || !run.operators.empty() ||
         !run.suites.empty() || !run.backends.empty() || !run.shard.empty() ||
         !verdict_options(run).empty();
}

// So that a gate that gives no verdict leaves none of an earlier one. A failure to write is
// different: it must cost nothing that was there.
class EarlierVerdict {
 public:
  explicit EarlierVerdict(fs::path out) : out_(std::move(out)) {}
  EarlierVerdict(const EarlierVerdict&) = delete;
  EarlierVerdict& operator=(const EarlierVerdict&) = delete;
  ~EarlierVerdict() {
    if (is_kept_) return;
    std::error_code absent;
    for (const char* name : {kJson, kSummary}) fs::remove(out_ / name, absent);
  }

  void keep() { is_kept_ = true; }

 private:
  fs::path out_;
  bool is_kept_ = false;
};

}  // namespace

int gate_command(const GateArguments& arguments) {
  const CiOutputs& ci = arguments.run.ci;
  clear_ci_outputs(ci);
  const OutputDraft draft(arguments.run.out);
  EarlierVerdict earlier(arguments.run.out);

  ReportSource baseline(arguments.baseline, arguments.run, "baseline");
  ReportSource candidate(arguments.candidate, arguments.run, "candidate");
  require<UsageError>(
      baseline.has_to_run() || candidate.has_to_run() || !shapes_a_run(arguments.run),
      "both sides are finished reports, which are compared whole; leave out the"
      " options that select or run cases");
  if (baseline.has_to_run())
    require_apart(arguments.candidate.report, arguments.run.out / "baseline");
  if (candidate.has_to_run())
    require_apart(arguments.baseline.report, arguments.run.out / "candidate");
  try {
    baseline.get();
    candidate.get();
  } catch (const FileError&) {
    earlier.keep();
    throw;
  }
  const GateOutcome outcome = compare_reports(baseline.get(), candidate.get(), arguments.options);
  earlier.keep();

  const std::string markdown = gate_to_markdown(outcome);
  write_file_atomically(draft / kJson, gate_to_json(outcome));
  write_file_atomically(draft / kSummary, markdown);
  draft.publish();
  if (!ci.junit.empty()) write_file_atomically(ci.junit, gate_to_junit(outcome));
  if (!ci.no_step_summary) append_step_summary(markdown);
  print(concat(gate_to_text(outcome), "Details: ", printable((arguments.run.out / kJson).string()),
               "\n"));
  return outcome.passes() ? kExitAsExpected : kExitUnexpected;
}

}  // namespace conformance

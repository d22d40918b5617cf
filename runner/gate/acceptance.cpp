#include "runner/gate/acceptance.h"

#include <nlohmann/json.hpp>

#include "reports/results/result_summary.h"

namespace conformance {
namespace {

// An entry of gate.json with a reason added.
struct Acceptance {
  std::string case_name;
  std::string backend;
  std::string suite;  // empty for any
  std::string variant;
  std::string status;  // empty for a result that is gone
  std::string cause;
  Extent extent;
  std::string reason;
};

Acceptance read_acceptance(const JsonView& json) {
  json.allow_keys({"case", "backend", "suite", "variant", "after", "cause_after", "extent",
                   "reason", "before", "blocks", "cause_before", "note", "operators", "repro"});
  const auto optional_text = [&](const char* key) {
    return json.find(key) ? json.at(key).text() : "";
  };
  const JsonView after = json.at("after");
  Acceptance entry{json.at("case").text(),
                   json.at("backend").text(),
                   optional_text("suite"),
                   optional_text("variant"),
                   after.json().is_null() ? "" : after.choice("status", status_names()),
                   optional_text("cause_after"),
                   {},
                   json.at("reason").text()};
  if (entry.reason.find_first_not_of(' ') == std::string::npos)
    json.at("reason").reject("say why it is accepted");
  if (const auto extent = json.find("extent")) entry.extent = read_extent(*extent);
  return entry;
}

bool covers(const Acceptance& entry, const Change& change) {
  const Result& result = change.latest();
  if (entry.case_name != result.case_name || entry.backend != result.backend ||
      entry.variant != result.variant || (!entry.suite.empty() && entry.suite != result.suite)) {
    return false;
  }
  if (change.after == nullptr) return entry.status.empty();
  // The messages of errors hold paths and line numbers, which change with every build.
  const bool has_stable_cause = result.status == Status::Mismatch ||
                                result.status == Status::Crash || !result.diagnoses.empty();
  return entry.status == name_of(result.status) &&
         (!has_stable_cause || entry.cause == cause_of(result)) &&
         worsening(entry.extent, change.extent()).empty();
}

}  // namespace

void apply_acceptances(const fs::path& file, GateOutcome& outcome) {
  const Json json = read_json_file(file);
  const JsonView root(json, file);
  root.allow_keys({"accepted"});
  for (const JsonView& item : root.at("accepted").items()) {
    const Acceptance entry = read_acceptance(item);
    bool is_used = false;
    for (Change& change : outcome.changes) {
      if (!change.blocks || !covers(entry, change)) continue;
      change.kind = ChangeKind::Accepted;
      change.blocks = false;
      change.note = entry.reason;
      is_used = true;
    }
    if (is_used) continue;
    outcome.warnings.push_back(
        fmt::format("--accept: the entry for {} on {} matches nothing that blocks", entry.case_name,
                    entry.backend));
  }
}

}  // namespace conformance

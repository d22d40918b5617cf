#include <nlohmann/json.hpp>

#include "reports/result_summary.h"
#include "runner/gate/gate_output.h"

namespace conformance {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kGateSchemaVersion = 1;

Json status_json(const Result* result) {
  return result == nullptr ? Json() : Json(name_of(result->status));
}

Json side_json(const std::optional<std::string>& side) { return side ? Json(*side) : Json(); }

Json changes_json(const GateOutcome& outcome, ChangeKind kind) {
  Json list = Json::array();
  for (const Change& change : outcome.of_kind(kind)) {
    const Result& result = change.latest();
    Json item = {{"case", result.case_name},
                 {"backend", result.backend},
                 {"before", status_json(change.before)},
                 {"after", status_json(change.after)},
                 {"blocks", change.blocks},
                 {"operators", result.operators}};
    const auto add = [&](const char* key, const std::string& text) {
      if (!text.empty()) item[key] = text;
    };
    add("suite", result.suite);
    add("variant", result.variant);
    if (change.before != nullptr) add("cause_before", cause_of(*change.before));
    if (change.after != nullptr) add("cause_after", cause_of(*change.after));
    add("note", change.note);
    add("repro", result.repro);
    list.push_back(std::move(item));
  }
  return list;
}

Json groups_json(const GateOutcome& outcome) {
  Json list = Json::array();
  for (const RegressionGroup& group : outcome.regression_groups()) {
    Json cases = Json::array();
    for (const Result* result : group.results) cases.push_back(case_label(*result));
    list.push_back({{"backend", group.backend},
                    {"operators", group.operators},
                    {"cause", group.cause},
                    {"cases", std::move(cases)}});
  }
  return list;
}

Json environment_json(const GateOutcome& outcome) {
  Json list = Json::array();
  for (const Difference& difference : outcome.environment_changes) {
    list.push_back({{"name", difference.name},
                    {"before", side_json(difference.before)},
                    {"after", side_json(difference.after)}});
  }
  return list;
}

}  // namespace

std::string gate_to_json(const GateOutcome& outcome) {
  const Json json = {{"schema_version", kGateSchemaVersion},
                     {"passed", outcome.passes()},
                     {"regressions", changes_json(outcome, ChangeKind::Regression)},
                     {"regression_groups", groups_json(outcome)},
                     {"missing", changes_json(outcome, ChangeKind::Missing)},
                     {"missing_backends", outcome.missing_backends},
                     {"changed_failures", changes_json(outcome, ChangeKind::ChangedFailure)},
                     {"grown_errors", changes_json(outcome, ChangeKind::GrownError)},
                     {"fixes", changes_json(outcome, ChangeKind::Fix)},
                     {"added", changes_json(outcome, ChangeKind::Added)},
                     {"environment_changes", environment_json(outcome)},
                     {"warnings", outcome.warnings}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace conformance

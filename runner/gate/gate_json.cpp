#include <nlohmann/json.hpp>

#include "reports/results/result_summary.h"
#include "runner/gate/gate_output.h"
#include "support/json/json_file.h"

namespace conformance {
namespace {

constexpr int kGateSchemaVersion = 1;

OrderedJson status_json(const Result* result) {
  return result == nullptr ? OrderedJson() : OrderedJson(name_of(result->status));
}

OrderedJson side_json(const std::optional<std::string>& side) {
  return side ? OrderedJson(*side) : OrderedJson();
}

OrderedJson changes_json(const std::vector<Change>& changes) {
  OrderedJson list = OrderedJson::array();
  for (const Change& change : changes) {
    const Result& result = change.latest();
    OrderedJson item = {{"case", result.case_name},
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
    if (change.lasting_extent() != Extent{})
      item["extent"] = OrderedJson::parse(extent_json(change.lasting_extent()));
    add("repro", result.repro);
    list.push_back(std::move(item));
  }
  return list;
}

OrderedJson groups_json(const GateOutcome& outcome) {
  OrderedJson list = OrderedJson::array();
  for (const RegressionGroup& group : outcome.regression_groups()) {
    OrderedJson cases = OrderedJson::array();
    for (const Result* result : group.results) cases.push_back(case_label(*result));
    list.push_back({{"backend", group.backend},
                    {"operators", group.operators},
                    {"cause", group.cause},
                    {"cases", std::move(cases)}});
  }
  return list;
}

OrderedJson environment_json(const GateOutcome& outcome) {
  OrderedJson list = OrderedJson::array();
  for (const Difference& difference : outcome.environment_changes) {
    list.push_back({{"name", difference.name},
                    {"before", side_json(difference.before)},
                    {"after", side_json(difference.after)}});
  }
  return list;
}

}  // namespace

std::string gate_to_json(const GateOutcome& outcome) {
  const OrderedJson json = {
      {"schema_version", kGateSchemaVersion},
      {"passed", outcome.passes()},
      {"regressions", changes_json(outcome.of_kind(ChangeKind::Regression))},
      {"regression_groups", groups_json(outcome)},
      {"missing", changes_json(outcome.of_kind(ChangeKind::Missing))},
      {"missing_backends", outcome.missing_backends},
      {"changed_failures", changes_json(outcome.of_kind(ChangeKind::ChangedFailure))},
      {"grown_errors", changes_json(outcome.of_kind(ChangeKind::GrownError))},
      {"fixes", changes_json(outcome.of_kind(ChangeKind::Fix))},
      {"added", changes_json(outcome.of_kind(ChangeKind::Added))},
      {"accepted", changes_json(outcome.of_kind(ChangeKind::Accepted))},
      {"changed_outputs", changes_json(changed_outputs(outcome))},
      {"changed_cases", changes_json(changed_cases(outcome))},
      {"unjudged", changes_json(unjudged(outcome))},
      {"environment_changes", environment_json(outcome)},
      {"warnings", outcome.warnings}};
  return json_text(json, 2) + '\n';
}

}  // namespace conformance

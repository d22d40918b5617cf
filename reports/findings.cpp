#include "reports/findings.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "reference/core/text.h"
#include "reports/result_summary.h"

namespace conformance {
namespace {

using Members = std::vector<const Result*>;

// A diagnosis without what varies from case to case.
std::string cause_of(const Diagnosis& diagnosis) {
  if (!diagnosis.format.empty()) return concat(diagnosis.id, " (", diagnosis.format, ")");
  const std::string as_if = setting_text(diagnosis.as_if);
  if (diagnosis.id == "other_opset") return concat(diagnosis.id, " (", as_if, ")");
  if (diagnosis.attribute.empty()) return diagnosis.id;
  const std::string how = diagnosis.change == "default"  ? "ignored"
                          : diagnosis.change == "choice" ? "as " + as_if
                                                         : diagnosis.change;
  return concat(diagnosis.id, " (", diagnosis.attribute, " ", how, ")");
}

// Messages of one fault differ in their shapes and counts.
std::string without_numbers(std::string_view text) {
  std::string rest;
  for (const char c : text) {
    if (std::string_view("0123456789,- ").find(c) == std::string_view::npos) rest += c;
  }
  return rest;
}

std::string undiagnosed_cause(const Result& result) {
  return is_failure(result.status) ? conformance::cause_of(result) : std::string(kWideSpreadFlag);
}

Strings operators_to_blame(const Result& result, const Diagnosis* diagnosis) {
  return diagnosis == nullptr || diagnosis->op.empty() ? result.operators : Strings{diagnosis->op};
}

std::string key_of(const Result& result, const Diagnosis* diagnosis) {
  return join({result.backend, std::string(name_of(result.status)),
               join(operators_to_blame(result, diagnosis), ","),
               diagnosis ? cause_of(*diagnosis) : without_numbers(undiagnosed_cause(result))},
              "\n");
}

Finding::Shared shared_by(const Members& members) {
  Finding::Shared shared{members[0]->attributes, members[0]->flags, members[0]->input_type};
  for (const Result* result : members) {
    std::erase_if(shared.attributes, [&](const auto& attribute) {
      const auto found = result->attributes.find(attribute.first);
      return found == result->attributes.end() || found->second != attribute.second;
    });
    std::erase_if(shared.flags, [&](const std::string& flag) {
      return std::ranges::count(result->flags, flag) == 0;
    });
    if (result->input_type != shared.input_type) shared.input_type.clear();
  }
  return shared;
}

bool has_cause(const Result& result, const std::string& key) {
  return std::ranges::any_of(result.diagnoses, [&](const Diagnosis& diagnosis) {
    return key_of(result, &diagnosis) == key;
  });
}

Finding finding_of(Members members) {
  std::ranges::sort(members, {}, [](const Result* result) {
    return std::tie(result->size, result->suite, result->case_name, result->variant);
  });
  const Result& smallest = *members[0];
  Finding finding{
      .backend = smallest.backend,
      .status = smallest.status,
      .count = std::ssize(members),
      .unexpected_count = std::ranges::count(members, true, &Result::unexpected),
      .shared = shared_by(members),
      .smallest = {smallest.suite, smallest.case_name, smallest.variant, smallest.repro}};
  Strings causes;
  for (const Diagnosis& diagnosis : smallest.diagnoses) {
    const std::string key = key_of(smallest, &diagnosis);
    if (!std::ranges::all_of(members, [&](const Result* r) { return has_cause(*r, key); }))
      continue;
    finding.diagnoses.push_back(diagnosis);
    causes.push_back(cause_of(diagnosis));
  }
  finding.cause = causes.empty() ? undiagnosed_cause(smallest) : join(causes, " or ");
  finding.operators =
      operators_to_blame(smallest, causes.empty() ? nullptr : finding.diagnoses.data());
  std::set<int64_t> opsets;
  for (const Result* result : members) {
    if (result->opset > 0) opsets.insert(result->opset);
  }
  finding.opsets.assign(opsets.begin(), opsets.end());
  finding.results = std::move(members);
  return finding;
}

}  // namespace

bool belongs_to_a_finding(const Result& result) {
  return is_failure(result.status) || !result.diagnoses.empty() ||
         std::ranges::count(result.flags, kWideSpreadFlag) > 0;
}

std::vector<Finding> findings_of(const std::vector<Result>& results,
                                 const std::function<bool(const Result&)>& is_wanted) {
  std::vector<std::pair<const Result*, Strings>> candidates;
  std::map<std::string, int64_t> explained;
  for (const Result& result : results) {
    if (!belongs_to_a_finding(result) || (is_wanted && !is_wanted(result))) continue;
    Strings& keys = candidates.emplace_back(&result, Strings{}).second;
    for (const Diagnosis& diagnosis : result.diagnoses) keys.push_back(key_of(result, &diagnosis));
    if (keys.empty()) keys.push_back(key_of(result, nullptr));
    for (const std::string& key : keys) ++explained[key];
  }
  // Of tied causes, a result takes the one that explains the most results.
  std::map<std::string, Members> groups;
  for (const auto& [result, keys] : candidates) {
    const auto count_of = [&](const std::string& key) { return explained[key]; };
    groups[*std::ranges::max_element(keys, {}, count_of)].push_back(result);
  }
  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (auto& [key, members] : groups) findings.push_back(finding_of(std::move(members)));
  std::ranges::stable_sort(findings, std::greater(), &Finding::count);
  return findings;
}

std::string describe(const Finding& finding) {
  constexpr size_t kMostOperators = 4;
  const std::string where = finding.operators.size() > kMostOperators
                                ? counted(std::ssize(finding.operators), "operator")
                                : join(finding.operators, ", ");
  return concat(finding.count, " x ", name_of(finding.status), where.empty() ? "" : " in ", where,
                " on ", finding.backend, ": ", finding.cause);
}

std::string setting_text(const Setting& setting) {
  if (const auto* whole = std::get_if<int64_t>(&setting)) return concat(*whole);
  if (const auto* number = std::get_if<double>(&setting)) {
    return number_text(static_cast<float>(*number));
  }
  if (const auto* list = std::get_if<std::vector<int64_t>>(&setting)) return list_text(*list);
  const auto* text = std::get_if<std::string>(&setting);
  return text != nullptr ? *text : "";
}

}  // namespace conformance

#include "reports/junit.h"

#include <algorithm>
#include <cstdio>
#include <map>

#include "reference/core/text.h"
#include "reports/markup.h"
#include "reports/result_summary.h"
#include "reports/terminal.h"

namespace conformance {
namespace {

using Outcome = JunitCase::Outcome;
using Cases = std::vector<const JunitCase*>;

std::string attribute(std::string_view name, std::string_view value) {
  return concat(" ", name, "=\"", xml_attribute(value), "\"");
}

std::string time_attribute(double milliseconds) {
  char seconds[32];
  std::snprintf(seconds, sizeof seconds, "%.3f", milliseconds / 1000);
  return attribute("time", seconds);
}

std::string totals(const Cases& cases) {
  const auto count = [&](Outcome outcome) {
    return concat(std::ranges::count(cases, outcome, &JunitCase::outcome));
  };
  double milliseconds = 0;
  for (const JunitCase* item : cases) milliseconds += item->duration_ms;
  return concat(attribute("tests", concat(cases.size())),
                attribute("failures", count(Outcome::Failed)),
                attribute("errors", count(Outcome::Error)),
                attribute("skipped", count(Outcome::Skipped)), time_attribute(milliseconds));
}

std::string case_xml(const JunitCase& item) {
  const std::string start = concat("    <testcase", attribute("classname", item.class_name),
                                   attribute("name", item.name), time_attribute(item.duration_ms));
  const std::string message = attribute("message", item.message);
  if (item.outcome == Outcome::Passed) return start + "/>\n";
  if (item.outcome == Outcome::Skipped)
    return concat(start, "><skipped", message, "/></testcase>\n");
  const std::string_view tag = item.outcome == Outcome::Failed ? "failure" : "error";
  return concat(start, "><", tag, attribute("type", item.type), message, ">",
                xml_text(item.details), "</", tag, "></testcase>\n");
}

Outcome outcome_of(const Result& result) {
  if (!result.unexpected) return result.status == Status::Pass ? Outcome::Passed : Outcome::Skipped;
  return result.status == Status::InvalidCase ? Outcome::Error : Outcome::Failed;
}

}  // namespace

JunitCase junit_case(const Result& result) {
  JunitCase item{
      .group = result.backend,
      .class_name = concat(result.backend, result.suite.empty() ? "" : ".", result.suite),
      .name = case_label(result),
      .duration_ms = result.duration_ms,
      .outcome = outcome_of(result),
      .type = std::string(name_of(result.status)),
      .message = status_and_cause(result)};
  if (!result.expectation.empty()) item.message += concat("; expected ", result.expectation);
  if (result.unexpected) item.details = format_result(result, {});
  return item;
}

std::string junit_xml(const std::vector<JunitCase>& cases) {
  Cases all;
  std::map<std::string, Cases> groups;
  for (const JunitCase& item : cases) groups[item.group].push_back(all.emplace_back(&item));

  std::string xml = concat("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites",
                           attribute("name", "conformance"), totals(all), ">\n");
  for (const auto& [name, members] : groups) {
    xml += concat("  <testsuite", attribute("name", name), totals(members), ">\n");
    for (const JunitCase* item : members) xml += case_xml(*item);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

std::string report_to_junit(const Report& report, const std::string& problem) {
  std::vector<JunitCase> cases;
  cases.reserve(report.results.size());
  for (const Result& result : report.results) cases.push_back(junit_case(result));
  if (!problem.empty()) {
    cases.push_back({.group = "conformance",
                     .class_name = "conformance",
                     .name = "the run has a verdict",
                     .outcome = Outcome::Error,
                     .type = "nothing_tested",
                     .message = problem});
  }
  return junit_xml(cases);
}

}  // namespace conformance

#include "reports/junit.h"

#include <algorithm>
#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "reports/results/result_summary.h"
#include "reports/terminal.h"
#include "support/characters.h"
#include "support/text.h"

namespace conformance {
namespace {

using Outcome = JunitCase::Outcome;
using Cases = std::vector<const JunitCase*>;

void set(pugi::xml_node node, const char* attribute, std::string_view value) {
  node.append_attribute(attribute) = clean_text(value);
}

std::string seconds(double milliseconds) { return fmt::format("{:.3f}", milliseconds / 1000); }

pugi::xml_node add_group(pugi::xml_node parent, const char* tag, std::string_view name,
                         const Cases& cases) {
  pugi::xml_node node = parent.append_child(tag);
  const auto count = [&](Outcome outcome) {
    return std::ranges::count(cases, outcome, &JunitCase::outcome);
  };
  double milliseconds = 0;
  for (const JunitCase* item : cases) milliseconds += item->duration_ms;
  set(node, "name", name);
  node.append_attribute("tests") = cases.size();
  node.append_attribute("failures") = count(Outcome::Failed);
  node.append_attribute("errors") = count(Outcome::Error);
  node.append_attribute("skipped") = count(Outcome::Skipped);
  set(node, "time", seconds(milliseconds));
  return node;
}

void add_case(pugi::xml_node suite, const JunitCase& item) {
  pugi::xml_node node = suite.append_child("testcase");
  set(node, "classname", item.class_name);
  set(node, "name", item.name);
  set(node, "time", seconds(item.duration_ms));
  if (item.outcome == Outcome::Passed) return;
  if (item.outcome == Outcome::Skipped)
    return set(node.append_child("skipped"), "message", item.message);
  const pugi::xml_node failure =
      node.append_child(item.outcome == Outcome::Failed ? "failure" : "error");
  set(failure, "type", item.type);
  set(failure, "message", item.message);
  failure.text() = clean_text(item.details);
}

Outcome outcome_of(const Result& result) {
  if (!result.unexpected) return result.status == Status::Pass ? Outcome::Passed : Outcome::Skipped;
  return result.status == Status::InvalidCase ? Outcome::Error : Outcome::Failed;
}

}  // namespace

JunitCase junit_case(const Result& result) {
  JunitCase item{.group = result.backend,
                 .class_name = fmt::format("{}{}{}", result.backend,
                                           result.suite.empty() ? "" : ".", result.suite),
                 .name = case_label(result),
                 .duration_ms = result.duration_ms,
                 .outcome = outcome_of(result),
                 .type = std::string(name_of(result.status)),
                 .message = status_and_cause(result)};
  if (!result.expectation.empty()) item.message += fmt::format("; expected {}", result.expectation);
  if (result.unexpected) item.details = format_result(result, {});
  return item;
}

std::string junit_xml(const std::vector<JunitCase>& cases) {
  Cases all;
  std::map<std::string, Cases> groups;
  for (const JunitCase& item : cases) groups[item.group].push_back(all.emplace_back(&item));

  pugi::xml_document document;
  const pugi::xml_node root = add_group(document, "testsuites", "conformance", all);
  for (const auto& [name, members] : groups) {
    const pugi::xml_node suite = add_group(root, "testsuite", name, members);
    for (const JunitCase* item : members) add_case(suite, *item);
  }
  std::ostringstream xml;
  document.save(xml, "  ");
  return std::move(xml).str();
}

std::string report_to_junit(const Report& report, const std::string& problem) {
  std::vector<JunitCase> cases = mapped(report.results, junit_case);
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

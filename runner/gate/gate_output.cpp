#include "runner/gate/gate_output.h"

#include <algorithm>

#include "reports/junit.h"
#include "reports/markdown.h"
#include "reports/markdown_syntax.h"
#include "reports/results/result_summary.h"
#include "support/characters.h"
#include "support/text.h"

namespace conformance {
namespace {

constexpr size_t kMostLines = 20;
constexpr size_t kMostCasesOfGroup = 5;

struct Section {
  ChangeKind kind;
  std::string_view title;
  std::string_view one;
  std::string_view several;
};

constexpr Section kSections[] = {
    {ChangeKind::Regression, "Regressions", "regression", "regressions"},
    {ChangeKind::Missing, "Missing or no longer tested", "missing", "missing"},
    {ChangeKind::ChangedFailure, "Failures that changed", "changed failure", "changed failures"},
    {ChangeKind::GrownError, "Errors that grew, still passing", "grown error", "grown errors"},
    {ChangeKind::Accepted, "Accepted", "accepted", "accepted"},
    {ChangeKind::Fix, "Fixes", "fix", "fixes"},
    {ChangeKind::Added, "Added", "added", "added"}};

std::string headline(const GateOutcome& outcome) {
  Strings counts;
  if (const auto count = std::ssize(outcome.missing_backends); count > 0) {
    counts.push_back(counted(count, "missing backend"));
  }
  for (const Section& section : kSections) {
    const auto count = std::ranges::count(outcome.changes, section.kind, &Change::kind);
    if (count > 0)
      counts.push_back(fmt::format("{} {}", count, count == 1 ? section.one : section.several));
  }
  const auto unchanged = std::ranges::count(outcome.changes, ChangeKind::None, &Change::kind);
  counts.push_back(fmt::format("{} unchanged", unchanged));
  return fmt::format("Gate {}: {}", outcome.passes() ? "passed" : "failed", join(counts, ", "));
}

std::string transition_text(const Change& change) {
  const auto side = [](const Result* result) {
    return result == nullptr ? "absent" : status_and_cause(*result);
  };
  if (change.kind == ChangeKind::GrownError) return change.note;
  // An old message no longer matters, and may be long.
  const bool is_status_enough =
      change.before != nullptr && change.before->diagnoses.empty() &&
      (change.after == nullptr || change.after->status != change.before->status);
  return fmt::format(
      "{} -> {}{}",
      is_status_enough ? std::string(name_of(change.before->status)) : side(change.before),
      side(change.after), change.note.empty() ? "" : fmt::format(" ({})", change.note));
}

// What blocks comes first, then what fails, so that neither is cut from a long list.
std::vector<Change> by_urgency(std::vector<Change> changes) {
  std::ranges::stable_sort(changes, std::greater(), [](const Change& change) {
    return std::pair(change.blocks, is_failure(change.latest().status));
  });
  return changes;
}

Strings case_labels(const RegressionGroup& group) {
  Strings labels;
  for (const Result* result : group.results) {
    if (labels.size() == kMostCasesOfGroup) {
      labels.push_back(fmt::format("and {} more", group.results.size() - labels.size()));
      break;
    }
    labels.push_back(case_label(*result));
  }
  return labels;
}

std::string first_repro(const GateOutcome& outcome) {
  const auto found = std::ranges::find_if(outcome.changes, [](const Change& change) {
    return change.blocks && change.after != nullptr && !change.after->repro.empty();
  });
  return found == outcome.changes.end() ? "" : found->after->repro;
}

std::string text_list(std::string_view title, const Strings& items, size_t most = kMostLines) {
  if (items.empty()) return "";
  std::string text = fmt::format("{}\n", title);
  for (size_t i = 0; i < std::min(items.size(), most); ++i)
    text += fmt::format("  {}\n", printable(items[i], "    "));
  if (items.size() > most) text += fmt::format("  and {} more in gate.json\n", items.size() - most);
  return text + '\n';
}

Strings section_lines(const GateOutcome& outcome, ChangeKind kind) {
  Strings lines;
  if (kind == ChangeKind::Regression) {
    for (const RegressionGroup& group : outcome.regression_groups()) {
      lines.push_back(fmt::format("{}{}on {}, {}\n{}", group.operators,
                                  group.operators.empty() ? "" : " ", group.backend, group.cause,
                                  join(case_labels(group), "\n")));
    }
    return lines;
  }
  for (const Change& change : by_urgency(outcome.of_kind(kind))) {
    lines.push_back(fmt::format("{} on {}, {}{}", case_label(change.latest()),
                                change.latest().backend, transition_text(change),
                                change.blocks ? " (blocks)" : ""));
  }
  return lines;
}

// Of what neither side judged, only the cases that ran: gate.json has the declined ones too.
std::vector<std::pair<std::string_view, std::vector<Change>>> further_lists(
    const GateOutcome& outcome) {
  std::vector<Change> ran = unjudged(outcome);
  std::erase_if(ran,
                [](const Change& change) { return change.after->status != Status::Inconclusive; });
  return {{"Changed outputs", by_urgency(changed_outputs(outcome))},
          {"Changed cases", changed_cases(outcome)},
          {"Judged by neither side", std::move(ran)}};
}

std::string noted_line(const Change& change) {
  return fmt::format("{} on {}, {}{}", case_label(*change.after), change.after->backend,
                     change.note, change.blocks ? " (blocks)" : "");
}

std::string section_table(const GateOutcome& outcome, ChangeKind kind) {
  std::vector<Strings> rows;
  if (kind == ChangeKind::Regression) {
    for (const RegressionGroup& group : outcome.regression_groups()) {
      Strings cases = case_labels(group);
      for (std::string& label : cases) label = markdown_code(label);
      rows.push_back({markdown_code(group.operators), markdown_code(group.backend),
                      markdown_code(group.cause), join(cases, "<br>")});
    }
    return rows.empty() ? "" : markdown_table({"Operators", "Backend", "Now", "Cases"}, rows);
  }
  for (const Change& change : by_urgency(outcome.of_kind(kind))) {
    rows.push_back({markdown_code(case_label(change.latest())),
                    markdown_code(change.latest().backend), markdown_code(transition_text(change)),
                    change.blocks ? "yes" : "no"});
  }
  return rows.empty() ? "" : markdown_table({"Case", "Backend", "Change", "Blocks"}, rows, 10);
}

}  // namespace

std::string gate_to_text(const GateOutcome& outcome) {
  std::string text =
      text_list("Missing backends (they are matched by name)", outcome.missing_backends);
  for (const Section& section : kSections) {
    text += text_list(section.title, section_lines(outcome, section.kind));
  }
  for (const auto& [title, changes] : further_lists(outcome))
    text += text_list(title, mapped(changes, noted_line));
  Strings differences = mapped(outcome.environment_changes,
                               [&](const Difference& difference) { return describe(difference); });
  text += text_list("What differs", differences, differences.size());
  text += text_list("Warnings", outcome.warnings, outcome.warnings.size());
  if (const std::string repro = first_repro(outcome); !repro.empty()) {
    text += text_list("To run the first again", {repro});
  }
  return fmt::format("{}{}\n", text, headline(outcome));
}

std::string gate_to_markdown(const GateOutcome& outcome) {
  std::string text = fmt::format("### {}\n\n", headline(outcome));
  for (const std::string& backend : outcome.missing_backends) {
    text += fmt::format("The candidate has no backend named {}.\n\n", markdown_code(backend));
  }
  for (const Section& section : kSections) {
    const std::string table = section_table(outcome, section.kind);
    if (!table.empty()) text += fmt::format("**{}**\n\n{}", section.title, table);
  }
  for (const auto& [title, changes] : further_lists(outcome)) {
    const auto row = [](const Change& change) {
      return Strings{markdown_code(noted_line(change))};
    };
    if (!changes.empty()) text += markdown_table({std::string(title)}, mapped(changes, row), 10);
  }
  std::vector<Strings> rows;
  rows.reserve(outcome.environment_changes.size());
  for (const Difference& difference : outcome.environment_changes) {
    rows.push_back({markdown_code(difference.name),
                    markdown_code(side_text(difference, difference.before)),
                    markdown_code(side_text(difference, difference.after))});
  }
  if (!rows.empty()) text += markdown_table({"What differs", "Baseline", "Candidate"}, rows);
  return text + markdown_warnings(outcome.warnings);
}

std::string gate_to_junit(const GateOutcome& outcome) {
  std::vector<JunitCase> cases;
  for (const Change& change : outcome.changes) {
    Result result = change.latest();
    result.unexpected = change.blocks;
    result.expectation.clear();
    JunitCase item = junit_case(result);
    if (change.kind != ChangeKind::None) item.message = transition_text(change);
    if (change.has_changed_case()) item.message += "; its model or data changed";
    if (change.after == nullptr) {
      item.outcome = change.blocks ? JunitCase::Outcome::Failed : JunitCase::Outcome::Skipped;
      item.type = "missing";
      item.details = "The candidate has no such result.";
    }
    cases.push_back(std::move(item));
  }
  for (const std::string& backend : outcome.missing_backends) {
    cases.push_back({.group = backend,
                     .class_name = backend,
                     .name = "the backend is there",
                     .outcome = JunitCase::Outcome::Failed,
                     .type = "missing",
                     .message = "the candidate has no backend of this name"});
  }
  return junit_xml(cases);
}

}  // namespace conformance

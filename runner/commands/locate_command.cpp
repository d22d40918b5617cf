#include <algorithm>
#include <cmath>

#include "reports/terminal.h"
#include "runner/commands/commands.h"
#include "runner/commands/examination.h"
#include "runner/locate/locate.h"
#include "runner/locate/model_text.h"
#include "suites/writer.h"
#include "support/process/host.h"

namespace conformance {
namespace {

constexpr size_t kMostListed = 10;

std::string drift_text(double drift) {
  if (drift == 0 || !std::isfinite(drift)) return {};
  const double scale = std::pow(10.0, 1 - std::floor(std::log10(drift)));
  return fmt::format(" The outputs differ by up to {} of their largest value.",
                     number_text(static_cast<float>(std::round(drift * scale) / scale)));
}

std::string finding_text(const Location& location, const Graph& graph) {
  const std::string all_right = "Every node is right on the reference's own inputs";
  switch (location.finding) {
    case Conclusion::WrongNode:
      return fmt::format(
          "The first wrong node{} is number {} of {}, {}. It fails by itself, on the reference's "
          "own inputs.",
          location.unjudged.empty() ? "" : " of those judged", location.culprit->nodes[0] + 1,
          graph.nodes.size(), describe(graph.nodes[location.culprit->nodes[0]]));
    case Conclusion::WrongRun:
      return fmt::format(
          "No single node{} is wrong, but these {} nodes fail together, as a bad fusion does.",
          location.unjudged.empty() ? "" : " that could be judged", location.culprit->nodes.size());
    case Conclusion::Accumulated:
      return fmt::format(
          "{}, and no subgraph leaves its rounding bound: the error is rounding that "
          "accumulates.{}",
          all_right, drift_text(location.drift));
    case Conclusion::Unexplained:
      return fmt::format(
          "{}, and no subgraph fails. That does not clear the backend: the result of the whole "
          "model is unexplained.{}",
          all_right, drift_text(location.drift));
    case Conclusion::Incomplete:
      return fmt::format(
          "The search is incomplete: of {}, {} could not be judged. No other node is wrong.",
          counted(std::ssize(graph.nodes), "node"), location.unjudged.size());
    case Conclusion::NothingWrong:
      break;
  }
  return all_right + ", and so is the whole model.";
}

void print_location(const Location& location, const Graph& graph) {
  const Result& whole = location.whole;
  std::string text = fmt::format("{} as a whole, on {}: {}{}{}", whole.case_name, whole.backend,
                                 name_of(whole.status), whole.message.empty() ? "" : ", ",
                                 one_line(whole.message));
  text = fmt::format("{}\n{}\n", printable(text), printable(finding_text(location, graph)));
  if (location.culprit) {
    for (const size_t node : location.culprit->nodes) {
      text += fmt::format("  {}\n", printable(node_text(graph.nodes[node])));
    }
    text += "\n" + format_result(location.culprit->result, TerminalStyle::detect());
  }
  const size_t unjudged = location.unjudged.size();
  if (unjudged > 0) text += "\nNot judged, so they may be wrong too:\n";
  for (size_t i = 0; i < std::min(unjudged, kMostListed); ++i) {
    const auto& [node, reason] = location.unjudged[i];
    text += fmt::format("  {}\n",
                        printable(fmt::format("{}, {}", describe(graph.nodes[node]), reason)));
  }
  if (unjudged > kMostListed) text += fmt::format("  and {} more\n", unjudged - kMostListed);
  print(text + "\n");
}

OrderedJson node_json(const Graph& graph, size_t index) {
  const Node& node = graph.nodes[index];
  return {{"index", index}, {"name", node.name}, {"op", node.op}, {"outputs", node.outputs}};
}

OrderedJson location_json(const Location& location, const Graph& graph) {
  OrderedJson json = {
      {"finding", name_of(location.finding)}, {"text", finding_text(location, graph)},
      {"node_count", graph.nodes.size()},     {"right_count", location.right_count},
      {"nodes", OrderedJson::array()},        {"unjudged", OrderedJson::array()}};
  if (location.culprit) {
    for (const size_t node : location.culprit->nodes) json["nodes"] += node_json(graph, node);
    json["result"] = json_of(location.culprit->result);
  }
  for (const auto& [node, reason] : location.unjudged) {
    json["unjudged"].emplace_back(node_json(graph, node))["reason"] = reason;
  }
  json["whole"] = json_of(location.whole);
  return json;
}

int exit_code_of(const Location& location) {
  if (location.culprit || is_failure(location.whole.status)) return kExitUnexpected;
  const bool is_cleared =
      location.finding == Conclusion::NothingWrong || location.finding == Conclusion::Accumulated;
  return is_cleared ? kExitAsExpected : kExitNothingTested;
}

int locate_fault(const SubjectArguments& arguments) {
  return until_interrupted([&] {
    Examination examination(arguments, {"locate.json", "located"});
    const Case& test_case = examination.subject().test_case;
    const Location location = locate(test_case, examination.probe());
    print_location(location, test_case.model.graph);
    if (location.culprit) {
      const fs::path folder = arguments.run.out / "located";
      write_case(location.culprit->subgraph, examination.draft() / "located");
      Strings next = examination.command("reduce");
      next.insert(next.end(), {"--out", arguments.run.out, folder});
      print("To shrink it into a bug report: {}\n", printable(shell_command(next)));
    }
    examination.write_json("locate.json", location_json(location, test_case.model.graph));
    return exit_code_of(location);
  });
}

}  // namespace

Action locate_command(CLI::App& command) {
  auto a = std::make_shared<SubjectArguments>();
  add_subject_options(command, *a);
  command.footer("Example:\n  conformance locate --config my.json model.onnx --dim batch=2");
  return [a] { return locate_fault(*a); };
}

}  // namespace conformance

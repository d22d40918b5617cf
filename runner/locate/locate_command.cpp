#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "backends/protocol/host.h"
#include "reference/core/text.h"
#include "reports/markup.h"
#include "reports/terminal.h"
#include "reports/text_table.h"
#include "runner/commands/commands.h"
#include "runner/locate/examination.h"
#include "runner/locate/locate.h"
#include "runner/locate/model_text.h"
#include "runner/run/exit_code.h"
#include "suites/writer.h"

namespace conformance {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostListed = 10;

std::string drift_text(double drift) {
  if (drift == 0 || !std::isfinite(drift)) return {};
  const double scale = std::pow(10.0, 1 - std::floor(std::log10(drift)));
  return concat(" The outputs differ by up to ",
                static_cast<float>(std::round(drift * scale) / scale), " of their largest value.");
}

std::string finding_text(const Location& location, const Graph& graph) {
  const std::string all_right = "Every node is right on the reference's own inputs";
  switch (location.finding) {
    case Conclusion::WrongNode:
      return concat("The first wrong node", location.unjudged.empty() ? "" : " of those judged",
                    " is number ", location.culprit->nodes[0] + 1, " of ", graph.nodes.size(), ", ",
                    describe(graph.nodes[location.culprit->nodes[0]]),
                    ". It fails by itself, on the reference's own inputs.");
    case Conclusion::WrongRun:
      return concat("No single node", location.unjudged.empty() ? "" : " that could be judged",
                    " is wrong, but these ", location.culprit->nodes.size(),
                    " nodes fail together, as a bad fusion does.");
    case Conclusion::Accumulated:
      return concat(all_right, ", and no run of nodes leaves its rounding bound: the error is ",
                    "rounding that accumulates.", drift_text(location.drift));
    case Conclusion::Unexplained:
      return concat(all_right, ", and no run of nodes fails. That does not clear the backend: ",
                    "the result of the whole model is unexplained.", drift_text(location.drift));
    case Conclusion::Incomplete:
      return concat("The search is incomplete: of ", counted(std::ssize(graph.nodes), "node"), ", ",
                    location.unjudged.size(), " could not be judged. No other node is wrong.");
    case Conclusion::NothingWrong:
      break;
  }
  return all_right + ", and so is the whole model.";
}

void print_location(const Location& location, const Graph& graph) {
  const Result& whole = location.whole;
  std::string text =
      concat("The whole of ", whole.case_name, " on ", whole.backend, ": ", name_of(whole.status),
             whole.message.empty() ? "" : ", ", one_line(whole.message));
  text = concat(printable(text), "\n", printable(finding_text(location, graph)), "\n");
  if (location.culprit) {
    for (const size_t node : location.culprit->nodes) {
      text += concat("  ", printable(node_text(graph.nodes[node])), "\n");
    }
    text += "\n" + format_result(location.culprit->result, TerminalStyle::detect());
  }
  const size_t unjudged = location.unjudged.size();
  if (unjudged > 0) text += concat("\nNot judged, so they may be wrong too:\n");
  for (size_t i = 0; i < std::min(unjudged, kMostListed); ++i) {
    const auto& [node, reason] = location.unjudged[i];
    text += concat("  ", printable(concat(describe(graph.nodes[node]), ", ", reason)), "\n");
  }
  if (unjudged > kMostListed) text += concat("  and ", unjudged - kMostListed, " more\n");
  print(text + "\n");
}

Json node_json(const Graph& graph, size_t index) {
  const Node& node = graph.nodes[index];
  return {{"index", index}, {"name", node.name}, {"op", node.op}, {"outputs", node.outputs}};
}

Json location_json(const Location& location, const Graph& graph) {
  Json json = {{"finding", name_of(location.finding)},
               {"text", finding_text(location, graph)},
               {"node_count", graph.nodes.size()},
               {"right_count", location.right_count},
               {"nodes", Json::array()},
               {"unjudged", Json::array()}};
  if (location.culprit) {
    for (const size_t node : location.culprit->nodes) json["nodes"] += node_json(graph, node);
    json["result"] = result_json(location.culprit->result);
  }
  for (const auto& [node, reason] : location.unjudged) {
    json["unjudged"].emplace_back(node_json(graph, node))["reason"] = reason;
  }
  json["whole"] = result_json(location.whole);
  return json;
}

int exit_code_of(const Location& location) {
  if (location.culprit || is_failure(location.whole.status)) return kExitUnexpected;
  const bool is_cleared =
      location.finding == Conclusion::NothingWrong || location.finding == Conclusion::Accumulated;
  return is_cleared ? kExitAsExpected : kExitNothingTested;
}

}  // namespace

int locate_command(const SubjectArguments& arguments) {
  return until_interrupted([&] {
    Examination examination(arguments, {"locate.json", "located"});
    const Case& test_case = examination.subject().test_case;
    const Location location = locate(test_case, examination.probe());
    print_location(location, test_case.model.graph);
    if (location.culprit) {
      const fs::path folder = arguments.run.out / "located";
      write_case(location.culprit->excerpt, examination.draft() / "located");
      Strings next = examination.command("reduce");
      next.insert(next.end(), {"--out", arguments.run.out, folder});
      print(concat("To shrink it into a bug report: ", printable(shell_command(next)), "\n"));
    }
    examination.write_json("locate.json", location_json(location, test_case.model.graph));
    return exit_code_of(location);
  });
}

}  // namespace conformance

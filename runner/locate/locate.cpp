#include "runner/locate/locate.h"

#include <algorithm>
#include <utility>

#include "runner/verdict/magnitude.h"
#include "support/characters.h"

namespace conformance {
namespace {

// How many steps back from each node a run reaches. The longest fusions, such as a written-out
// LayerNormalization, are about eight deep.
constexpr int kRunDepths[] = {1, 2, 4, 8};
// Rounding may add up to more than this, but so may a fault that only the whole model shows.
constexpr double kLargestPlausibleDrift = 0.01;

bool is_error(Status status) {
  return status == Status::CompileError || status == Status::RunError;
}

double largest_magnitude(const Value& value) {
  double largest = 0;
  value.any_tensor([&](const Tensor& tensor) {
    if (tensor.dtype() == DType::String) return false;
    largest = std::max(largest, largest_magnitude_of(tensor.components()));
    return false;
  });
  return largest;
}

double drift_of(const Result& whole, const Subgraphs& subgraphs) {
  double drift = 0;
  for (const OutputDiff& output : whole.outputs) {
    if (!output.message.empty()) return kUnbounded;
    if (output.max_abs_error == 0) continue;
    Value value = subgraphs.value(output.name);
    // The items of a sequence are named "y[0]".
    if (value.is_none()) value = subgraphs.value(output.name.substr(0, output.name.rfind('[')));
    drift = std::max(drift, output.max_abs_error / largest_magnitude(value));
  }
  return drift;
}

class Locator {
 public:
  Locator(const Probe::Outcome& whole, Probe& probe)
      : whole_(whole.test_case),
        probe_(probe),
        subgraphs_(whole.test_case, probe.reference_options()),
        location_{.whole = whole.result, .drift = drift_of(whole.result, subgraphs_)} {}

  Location search() && {
    location_.finding = find();
    return std::move(location_);
  }

 private:
  Conclusion find() {
    if (find_wrong_node()) return Conclusion::WrongNode;
    const Status whole = location_.whole.status;
    if (whole != Status::Pass && (find_wrong_short_run() || find_wrong_long_run())) {
      return Conclusion::WrongRun;
    }
    if (!location_.unjudged.empty()) return Conclusion::Incomplete;
    if (whole == Status::Pass) return Conclusion::NothingWrong;
    const bool is_only_rounding = (whole == Status::Mismatch || whole == Status::Inconclusive) &&
                                  location_.drift <= kLargestPlausibleDrift && is_within_bound();
    return is_only_rounding ? Conclusion::Accumulated : Conclusion::Unexplained;
  }

  bool find_wrong_node() {
    for (const size_t node : subgraphs_.all_nodes()) {
      const Result result = examine({node});
      if (is_wrong(result)) return true;
      if (result.status == Status::Pass) {
        ++location_.right_count;
      } else {
        location_.unjudged.push_back(
            {node, fmt::format("{}: {}", name_of(result.status), one_line(result.message))});
      }
    }
    return false;
  }

  bool find_wrong_short_run() {
    for (const int depth : kRunDepths) {
      std::optional<Culprit> smallest;
      for (const size_t node : subgraphs_.all_nodes()) {
        if (!find_wrong_part_of(subgraphs_.with_ancestors(node, depth))) continue;
        if (!smallest || location_.culprit->nodes.size() < smallest->nodes.size()) {
          smallest = location_.culprit;
        }
        if (smallest->nodes.size() <= 2) break;
      }
      location_.culprit = std::move(smallest);
      if (location_.culprit) return true;
    }
    return false;
  }

  bool find_wrong_long_run() {
    NodeSet nodes = subgraphs_.all_nodes();
    std::erase_if(nodes, [&](size_t node) { return !subgraphs_.obstacle(node).empty(); });
    return find_wrong_part_of(nodes);
  }

  bool find_wrong_part_of(const NodeSet& nodes) {
    const auto is_wrong_run = [&](const NodeSet& run) {
      return run.size() > 1 && is_wrong(examine(run));
    };
    if (!tried_.insert(nodes).second || !is_wrong_run(nodes)) return false;
    fewest_nodes(nodes, is_wrong_run);
    return true;
  }

  // Whether the backend's own outputs lie inside the rounding bound, whatever rule they failed.
  // They do not if nothing was compared, as when the reference ran out of time.
  bool is_within_bound() {
    Case unstored = whole_;
    unstored.data_sets[0].stored_outputs.reset();
    const Result result = probe_.run(unstored, {}).at(0);
    return !is_failure(result.status) && !result.outputs.empty();
  }

  // A backend may refuse a part for lack of its surroundings. That is the fault that we look for
  // only if it refuses the whole too.
  bool is_wrong(const Result& result) const {
    if (is_error(result.status)) return is_error(location_.whole.status);
    return is_failure(result.status) && result.status != Status::InvalidCase;
  }

  // Keeps the part as the culprit if it is wrong.
  Result examine(const NodeSet& nodes) {
    Case subgraph;
    try {
      subgraph = subgraphs_.cut(nodes);
    } catch (const std::exception& error) {
      return {.status = Status::Unsupported, .message = error.what()};
    }
    Result result = probe_.run(subgraph).at(0);
    if (result.status == Status::Mismatch && !probe_.has_default_tolerance()) {
      // A fixed rule also fails on mere rounding. It has the last word only on a single node
      // whose bound says nothing.
      Result by_bound = probe_.run(subgraph, {}).at(0);
      if (nodes.size() > 1 || by_bound.status != Status::Inconclusive) result = std::move(by_bound);
    }
    if (is_wrong(result)) location_.culprit = Culprit{nodes, std::move(subgraph), result};
    return result;
  }

  const Case& whole_;
  Probe& probe_;
  Subgraphs subgraphs_;
  Location location_;
  std::set<NodeSet> tried_;
};

}  // namespace

std::string_view name_of(Conclusion finding) {
  constexpr std::string_view kNames[] = {"wrong_node",  "wrong_run",  "accumulated",
                                         "unexplained", "incomplete", "nothing_wrong"};
  return kNames[static_cast<int>(finding)];
}

Location locate(const Case& test_case, Probe& probe) {
  const Probe::Outcome whole = probe.worst_data_set(test_case);
  return Locator(whole, probe).search();
}

}  // namespace conformance

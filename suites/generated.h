#pragma once

// The built-in suites whose cases are made in memory.

#include <cstdint>
#include <optional>
#include <string>

#include "suites/case_list.h"
#include "suites/loader.h"

namespace conformance {

// They are part of a suite's name, as in "edges:seed=7,budget=500000", so they go wherever the
// name does: into configs, reports and repro commands.
struct SuiteSettings {
  uint64_t seed = 0;
  std::optional<int64_t> budget;  // about how many cases
  // The cases of a revision never change, so that expectations and baselines stay true.
  int revision = 1;
};

Strings generated_suite_names();

// Whether `suite` is one of those names, with or without settings.
bool is_generated_suite(const std::string& suite);

// Sorted by name; none is built yet. Throws std::invalid_argument for bad settings.
CaseList generated_cases(const std::string& suite);

// A case of one data set with no stored outputs, checked as one from a file would be.
// serialize_model() says what the graph must hold.
Case case_from_graph(const Graph& graph, int opset, Values inputs);

}  // namespace conformance

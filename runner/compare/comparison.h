#pragma once

#include <string>
#include <vector>

#include "reports/results/report.h"
#include "runner/compare/reference_run.h"
#include "runner/config/tolerance.h"
#include "runner/verdict/verdict.h"

namespace conformance {

// One list of outputs for each data set.
using CaseOutputs = std::vector<Values>;

// The tensors behind an OutputDiff. A side that is no tensor is absent.
struct ComparedOutput {
  std::optional<Tensor> expected;
  std::optional<Tensor> actual;
  std::optional<Standard> standard;  // absent if their forms differ
  std::optional<OutputWindows> windows;
};

struct Comparison {
  Evidence evidence;
  Strings flags;  // beside those of the decision
  std::vector<OutputDiff> outputs;
  std::vector<ComparedOutput> compared;  // one for each of `outputs`

  Status status() const { return decide(evidence).status; }
};

struct CompareSettings {
  enum class Against {
    Stored,     // where there are stored outputs; else the reference under the default rule
    Reference,  // as if the reference's outputs were the stored ones
  };

  const std::string& case_name;
  const Strings& operators;
  const Tolerances& tolerances;
  int64_t max_elements = 0;
  Against against = Against::Stored;
  // Whether to run the reference with noise for what its bounds leave open.
  bool calibrates = true;
  bool declares_precision = false;
};

// Holds outputs to their expected values: structure, types, shapes, then every element.
Comparison compare_outputs(const CaseOutputs& actual, const Case& test_case,
                           const ReferenceRun& reference, const CompareSettings& settings);

}  // namespace conformance

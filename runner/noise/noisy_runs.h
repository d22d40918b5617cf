#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "reference/exec/call.h"
#include "runner/config/arithmetic.h"

namespace conformance {

// Runs of a model on one set of inputs, as correct engines might do them. Each depends on its
// number alone.
class NoisyRuns {
 public:
  using AroundKernel = std::function<Outputs(const Call&, Kernel)>;
  // Runs the model without bounds. Gives nothing if a changed value makes a node invalid.
  using Runner = std::function<std::optional<Values>(const AroundKernel&)>;

  NoisyRuns(Runner run, const Arithmetic& arithmetic);

  std::optional<Values> with_rounding(int number);
  // The same, but every operator with steps sees several times the error that has reached it. So
  // these runs tip any tie that a correct engine might, and add little other error.
  std::optional<Values> with_ties(int number);
  // The same, and each quantiser is off by as much as the tables and fixed-point multipliers of
  // integer kernels are.
  std::optional<Values> with_integer_kernels(int number);
  // See worst_case.h.
  std::optional<Values> with_worst_cases() const;

  // Whether a run so far has met a tie, or an operator with steps.
  bool has_met_steps() const { return has_met_steps_; }
  // On values that may differ between engines; known after a run with ties.
  bool has_met_choice() const { return has_met_choice_; }
  bool has_met_quantiser() const { return has_met_quantiser_; }

 private:
  enum class Kind { Rounding, Ties, IntegerKernels };

  std::optional<Values> run(int number, Kind kind);
  void record_inputs_of_steps();

  Runner run_;
  Arithmetic arithmetic_;
  bool has_met_steps_ = false;
  bool has_met_choice_ = false;
  bool has_met_quantiser_ = false;
  // In a run without noise, for each time that the node is executed.
  std::optional<std::map<const Node*, std::vector<Values>>> inputs_of_steps_;
};

}  // namespace conformance

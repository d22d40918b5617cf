#pragma once

#include <memory>
#include <set>
#include <vector>

#include "runner/evaluate/evaluate.h"
#include "runner/run/arguments.h"

namespace conformance {

// A backend as one run sees it.
struct Contender {
  const BackendConfig& config;
  std::unique_ptr<Expectations> expectations;  // may be null
  std::string cannot_start;                    // why, for an optional one
};

// What all jobs of a run share and none changes.
struct RunContext {
  const Config& config;
  const RunArguments& arguments;
  std::vector<Contender> contenders;
  std::unique_ptr<Expectations> reference_expectations;
};

// A case that the reference has run. It must not move, since `prepared` refers to it.
struct BegunCase {
  CaseRef ref;
  Case test_case;
  std::optional<PreparedCase> prepared;  // none if no backend is to run it
  std::vector<Result> results;
};

// One job: takes cases through load, reference, backends, comparison and diagnosis, with a worker
// of its own for each backend.
class CaseRunner {
 public:
  explicit CaseRunner(const RunContext& context);

  // In the order of the contenders.
  Worker& worker(size_t index) { return backends_[index].worker; }
  const std::set<std::string>& files_loaded_by(size_t index) const {
    return backends_[index].loaded_files;
  }

  // Starts the workers ahead of the first case. One that fails is tried again by that case.
  void warm_up();

  // Both throw Cancelled on an interrupt, and nothing because of the case or a backend. Any job
  // may finish what another began.
  std::unique_ptr<BegunCase> begin(CaseRef ref) const;
  std::vector<Result> finish(std::unique_ptr<BegunCase> begun);

 private:
  std::optional<std::string> skip_reason(const CaseRef& ref, size_t contender) const;
  std::optional<std::string> reference_skip_reason(const CaseRef& ref) const;
  std::vector<Result> same_for_all(const CaseRef& ref, const Result& base) const;
  std::vector<Result> run_backend(size_t index, const CaseRef& ref, PreparedCase& prepared);

  const RunContext& context_;
  std::string out_;  // absolute, and with a slash at its end
  std::vector<RunningBackend> backends_;
};

}  // namespace conformance

#include "runner/locate/probe.h"

#include <algorithm>
#include <utility>

#include "reference/core/errors.h"
#include "runner/config/usage_error.h"
#include "runner/run/attempt_results.h"
#include "runner/run/plan.h"
#include "runner/run/provenance.h"
#include "runner/run/request.h"
#include "runner/supervise/interrupt.h"

namespace conformance {
namespace {

const BackendConfig& only_backend(const Config& config) {
  Strings names;
  for (const BackendConfig& backend : config.backends) names.push_back(backend.name);
  require<UsageError>(!names.empty(), "there is no backend to examine; add one to ",
                      config.path.string());
  require<UsageError>(names.size() == 1, "choose one backend with --backend: ", join(names, ", "));
  require<UsageError>(config.backends[0].type != "recorded", "the backend '", names[0],
                      "' holds recorded outputs, so it cannot run parts of a model");
  return config.backends[0];
}

// A variant that declines takes nothing away from one that passes.
int badness(const Result& result) {
  if (is_failure(result.status)) return 3;
  if (result.status == Status::Inconclusive) return 2;
  return result.status == Status::Pass ? 1 : 0;
}

}  // namespace

Probe::Probe(const Config& config, const Subject& subject)
    : backend_(only_backend(config)),
      tolerances_(backend_.tolerances.value_or(config.tolerances)),
      settings_{{.threads = static_cast<int>(config.jobs),
                 .should_stop = [] { return interrupt_signal() != 0; }},
                config.timeout_seconds,
                config.max_elements},
      base_{.suite = subject.suite, .case_name = subject.name, .backend = backend_.name},
      info_(describe_backend(backend_, config)),
      worker_(backend_, worker_settings(config, false)) {
  try {
    add_identity(worker_.start(), info_);
  } catch (const CannotStart& error) {
    fail<UsageError>("the backend '", backend_.name, "' cannot start: ", error.what());
  }
}

std::vector<Result> Probe::run(const Case& test_case, const Tolerances& tolerances) {
  Judge judge(test_case, base_.case_name, settings_);
  Result base = base_;
  base.operators = judge.operators();
  base.opset = test_case.model.opset;
  base.flags = judge.case_flags();
  const bool is_invalid = judge.reference().failure == Status::InvalidCase;
  if (is_invalid || test_case.model_bytes.empty()) {
    base.status = is_invalid ? Status::InvalidCase : Status::Unsupported;
    base.message = is_invalid ? judge.reference().message : "the model is above 2 GiB";
    return {base};
  }

  protocol::Request request = make_request(base.suite, base.case_name, test_case);
  request.artifacts_folder = artifacts_.path() / "case";
  fs::remove_all(request.artifacts_folder);
  ++run_count_;
  std::vector<Result> results =
      results_of(worker_.run(request), base, judge, test_case.data_sets.size(), tolerances);
  for (Result& result : results) result.unexpected = is_failure(result.status);
  std::ranges::stable_sort(results, std::greater(), badness);
  return results;
}

Probe::Outcome Probe::worst_data_set(const Case& test_case) {
  std::optional<Outcome> worst;
  for (const DataSet& data_set : test_case.data_sets) {
    Case single = test_case;
    single.data_sets = {data_set};
    Result result = run(single).at(0);
    require<UsageError>(result.status != Status::InvalidCase, "the case '", result.case_name,
                        "' is not valid with these inputs: ", result.message);
    if (worst && badness(result) <= badness(worst->result)) continue;
    worst = Outcome{std::move(single), std::move(result)};
  }
  return std::move(worst).value();
}

}  // namespace conformance

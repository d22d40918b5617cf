#include "runner/locate/probe.h"

#include <algorithm>
#include <utility>

#include "reference/core/require.h"
#include "runner/run/plan.h"
#include "runner/run/provenance.h"

namespace conformance {
namespace {

const BackendConfig& only_backend(const Config& config) {
  Strings names = mapped(config.backends, &BackendConfig::name);
  require<UsageError>(!names.empty(), "there is no backend to examine; add one to {}",
                      config.path.string());
  require<UsageError>(names.size() == 1, "choose one backend with --backend: {}",
                      join(names, ", "));
  require<UsageError>(config.backends[0].type != "recorded",
                      "the backend '{}' holds recorded outputs, so it cannot run parts of a model",
                      names[0]);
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
    : config_(config),
      suite_(subject.suite),
      case_name_(subject.name),
      backend_(only_backend(config), config, worker_settings(config, false)),
      info_(describe_backend(backend_.config, config)) {
  try {
    add_identity(backend_.worker.start(), info_);
  } catch (const CannotStart& error) {
    fail<UsageError>("the backend '{}' cannot start: {}", info_.name, error.what());
  }
}

std::vector<Result> Probe::run(const Case& test_case, const Tolerances& tolerances) {
  PreparedCase prepared(test_case, suite_, case_name_, config_);
  const fs::path artifacts = artifacts_.path() / "case";
  fs::remove_all(artifacts);
  std::vector<Result> results =
      evaluate(prepared, backend_, {.artifacts_folder = artifacts, .tolerances = &tolerances});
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
    require<UsageError>(result.status != Status::InvalidCase,
                        "the case '{}' is not valid with these inputs: {}", result.case_name,
                        result.message);
    if (worst && badness(result) <= badness(worst->result)) continue;
    worst = Outcome{std::move(single), std::move(result)};
  }
  return std::move(worst).value();
}

}  // namespace conformance

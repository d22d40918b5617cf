#include "runner/run/case_runner.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "runner/config/glob.h"
#include "runner/diagnose/case_traits.h"
#include "runner/run/attempt_results.h"
#include "runner/run/plan.h"
#include "runner/run/request.h"
#include "runner/run/stopwatch.h"
#include "runner/supervise/interrupt.h"
#include "text/limit_settings.h"

namespace conformance {
namespace {

std::optional<std::string> find_skip(const std::vector<Skip>& skips, const CaseRef& ref) {
  for (const Skip& skip : skips) {
    if (glob_matches(skip.case_glob, ref.name)) return skip.reason;
  }
  return std::nullopt;
}

Result with_status(Result result, Status status, std::string message) {
  result.status = status;
  result.message = std::move(message);
  return result;
}

// The crash stays the verdict either way: a gate that let it pass would hide a real fault.
void note_retry(bool repeated, std::vector<Result>& results) {
  for (Result& result : results) {
    if (!result.crash) continue;
    result.crash->repeated = repeated;
    if (repeated) continue;
    result.flags.emplace_back("crash_did_not_repeat");
    result.message +=
        "; it did not repeat in a fresh worker, so it is flaky or an earlier case's doing";
  }
}

// Asked twice for each case, nearly always in vain, so it builds no fs::path.
bool is_there(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

// Keeps what a worker left in `folder` only if there is a failure to debug.
void settle_artifacts(const std::string& out, const std::string& folder,
                      std::vector<Result>& results) {
  if (!is_there(out + folder)) return;
  bool is_needed = false;
  for (Result& result : results) {
    if (!is_failure(result.status)) continue;
    result.artifacts = folder;
    is_needed = true;
  }
  std::error_code ignored;
  if (!is_needed) fs::remove_all(out + folder, ignored);
}

}  // namespace

CaseRunner::CaseRunner(const RunContext& context)
    : context_(context),
      out_(fs::absolute(context.arguments.out) / ""),
      files_(context.contenders.size()) {
  workers_.reserve(context.contenders.size());
  for (const Contender& contender : context.contenders) {
    workers_.emplace_back(contender.config,
                          worker_settings(context.config, context.arguments.compile_only));
  }
}

void CaseRunner::warm_up() {
  try {
    for (Worker& worker : workers_) worker.start();
  } catch (const std::exception&) {
    return;
  }
}

std::optional<std::string> CaseRunner::skip_reason(const CaseRef& ref, size_t contender) const {
  const auto& [config, expectations, cannot_start] = context_.contenders[contender];
  if (!cannot_start.empty()) return "the optional backend cannot start: " + cannot_start;
  if (auto reason = find_skip(context_.config.skips, ref)) return reason;
  if (auto reason = find_skip(config.skips, ref)) return reason;
  return expectations ? expectations->skip_reason({ref.suite, ref.name}) : std::nullopt;
}

std::optional<std::string> CaseRunner::reference_skip_reason(const CaseRef& ref) const {
  if (auto reason = find_skip(context_.config.skips, ref)) return reason;
  const auto& expectations = context_.reference_expectations;
  return expectations ? expectations->skip_reason({ref.suite, ref.name}) : std::nullopt;
}

// For a case that nobody gets to run.
std::vector<Result> CaseRunner::same_for_all(const CaseRef& ref, const Result& base) const {
  std::vector<Result> results;
  const auto add = [&](std::string_view backend, const std::optional<std::string>& skip) {
    results.push_back(skip ? with_status(base, Status::Skipped, *skip) : base);
    results.back().backend = backend;
  };
  add(kReferenceBackend, reference_skip_reason(ref));
  for (size_t i = 0; i < workers_.size(); ++i) {
    add(context_.contenders[i].config.name, skip_reason(ref, i));
  }
  return results;
}

std::unique_ptr<BegunCase> CaseRunner::begin(CaseRef ref) const {
  auto begun = std::make_unique<BegunCase>(std::move(ref));
  Result& base = begun->base;
  base.suite = begun->ref.suite;
  base.case_name = begun->ref.name;
  const auto end_with = [&](const Result& result) {
    begun->results = same_for_all(begun->ref, result);
    begun->judge.reset();
    return std::move(begun);
  };
  if (find_skip(context_.config.skips, begun->ref)) return end_with(base);
  try {
    begun->test_case = load_case(begun->ref);
  } catch (const Unsupported& error) {
    return end_with(with_status(base, Status::Unsupported, error.what()));
  } catch (const std::exception& error) {
    return end_with(with_status(base, Status::InvalidCase, with_limit_remedy(error.what())));
  }
  run_reference(*begun);
  const ReferenceRun& reference = begun->judge->reference();
  if (reference.failure != Status::InvalidCase) return begun;
  return end_with(with_status(base, Status::InvalidCase, reference.message));
}

void CaseRunner::run_reference(BegunCase& begun) const {
  const Config& config = context_.config;
  const Stopwatch stopwatch;
  Judge& judge =
      begun.judge.emplace(begun.test_case, begun.ref.name,
                          JudgeSettings{{.threads = static_cast<int>(config.jobs),
                                         .should_stop = [] { return interrupt_signal() != 0; }},
                                        config.timeout_seconds,
                                        config.max_elements});
  begun.base.operators = judge.operators();
  begun.base.opset = begun.test_case.model.opset;
  begun.base.flags = judge.case_flags();
  const std::optional<Status> failure = judge.reference().failure;
  if (!begun.test_case.has_stored_outputs() && !(failure && is_failure(*failure))) return;

  Result& own = begun.results.emplace_back(begun.base);
  own.backend = kReferenceBackend;
  if (const auto reason = reference_skip_reason(begun.ref)) {
    own = with_status(own, Status::Skipped, *reason);
  } else if (failure) {
    own = with_status(own, *failure, judge.reference().message);
  } else {
    apply(judge.judge_reference(config.tolerances), own);
  }
  own.duration_ms = stopwatch.milliseconds();
}

std::vector<Result> CaseRunner::finish(std::unique_ptr<BegunCase> begun) {
  auto& [ref, test_case, judge, base, results] = *begun;
  if (!judge) return std::move(results);
  for (size_t i = 0; i < workers_.size(); ++i) {
    base.backend = context_.contenders[i].config.name;
    try {
      std::ranges::move(run_backend(i, ref, test_case, *judge, base), std::back_inserter(results));
    } catch (const Cancelled&) {
      throw;
    } catch (const CannotStart& error) {
      results.push_back(with_status(base, Status::RunError,
                                    concat("no fresh worker would start: ", error.what())));
    } catch (const std::exception& error) {
      results.push_back(with_status(base, Status::RunError, error.what()));
    }
  }
  for (Result& result : results) add_case_traits(test_case, result);
  return std::move(results);
}

std::vector<Result> CaseRunner::run_backend(size_t index, const CaseRef& ref, const Case& test_case,
                                            Judge& judge, const Result& base) {
  if (const auto reason = skip_reason(ref, index))
    return {with_status(base, Status::Skipped, *reason)};
  if (test_case.model_bytes.empty()) {
    return {
        with_status(base, Status::Unsupported, "a model above 2 GiB cannot be sent to a worker")};
  }
  const auto& [backend, expectations, cannot_start] = context_.contenders[index];
  const std::string artifacts = concat("artifacts/", safe_file_name(backend.name), "/",
                                       safe_file_name(ref.suite), "/", safe_file_name(ref.name));
  protocol::Request request = make_request(ref.suite, ref.name, test_case);
  request.artifacts_folder = out_ + artifacts;
  request.compile_only = context_.arguments.compile_only ||
                         (expectations && expectations->is_compile_only({ref.suite, ref.name}));
  if (is_there(request.artifacts_folder)) fs::remove_all(request.artifacts_folder);

  const Stopwatch stopwatch;
  const Attempt attempt = workers_[index].run(request);
  const double duration_ms = stopwatch.milliseconds();
  files_[index].insert(attempt.reply.files.begin(), attempt.reply.files.end());
  std::vector<Result> results =
      results_of(attempt, base, judge, test_case.data_sets.size(),
                 backend.tolerances.value_or(context_.config.tolerances), request.artifacts_folder);
  if (attempt.crashed()) {
    try {
      note_retry(workers_[index].run(request).crashed(), results);
    } catch (const CannotStart&) {
      for (Result& result : results) result.message += "; no fresh worker would start for a retry";
    }
  }
  for (Result& result : results) result.duration_ms = duration_ms;
  settle_artifacts(out_, artifacts, results);
  return results;
}

}  // namespace conformance

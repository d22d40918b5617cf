#include "runner/run/case_runner.h"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

#include "runner/config/glob.h"
#include "runner/diagnose/case_traits.h"
#include "runner/evaluate/stopwatch.h"
#include "runner/run/plan.h"
#include "text/limit_settings.h"

namespace conformance {
namespace {

std::optional<std::string> find_skip(const std::vector<Skip>& skips, const CaseRef& ref) {
  for (const Skip& skip : skips) {
    if (glob_matches(skip.case_glob, ref.name)) return skip.reason;
  }
  return std::nullopt;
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
    : context_(context), out_(fs::absolute(context.arguments.out) / "") {
  backends_.reserve(context.contenders.size());
  for (const Contender& contender : context.contenders) {
    backends_.emplace_back(contender.config, context.config,
                           worker_settings(context.config, context.arguments.compile_only));
  }
}

void CaseRunner::warm_up() {
  try {
    for (RunningBackend& backend : backends_) backend.worker.start();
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
  for (size_t i = 0; i < backends_.size(); ++i) {
    add(context_.contenders[i].config.name, skip_reason(ref, i));
  }
  return results;
}

std::unique_ptr<BegunCase> CaseRunner::begin(CaseRef ref) const {
  auto begun = std::make_unique<BegunCase>(std::move(ref));
  const Result base{.suite = begun->ref.suite, .case_name = begun->ref.name};
  const auto end_with = [&](const Result& result) {
    begun->results = same_for_all(begun->ref, result);
    begun->prepared.reset();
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

  const Config& config = context_.config;
  const Stopwatch stopwatch;
  PreparedCase& prepared =
      begun->prepared.emplace(begun->test_case, base.suite, base.case_name, config);
  if (prepared.is_invalid()) return end_with(prepared.reference_result(config.tolerances));
  // With no backend either, the case would else be missing from the count of verdicts.
  const bool must_be_counted = context_.arguments.require_verdicts && backends_.empty();
  if (!prepared.has_reference_result() && !must_be_counted) return begun;
  const auto reason = reference_skip_reason(begun->ref);
  Result& own =
      begun->results.emplace_back(reason ? with_status(prepared.base(), Status::Skipped, *reason)
                                         : prepared.reference_result(config.tolerances));
  own.backend = kReferenceBackend;
  own.duration_ms = stopwatch.milliseconds();
  return begun;
}

std::vector<Result> CaseRunner::finish(std::unique_ptr<BegunCase> begun) {
  auto& [ref, test_case, prepared, results] = *begun;
  if (!prepared) return std::move(results);
  for (size_t i = 0; i < backends_.size(); ++i) {
    const auto add = [&](Status status, std::string message) {
      results.push_back(with_status(prepared->base(), status, std::move(message)));
      results.back().backend = backends_[i].config.name;
    };
    if (const auto reason = skip_reason(ref, i)) {
      add(Status::Skipped, *reason);
      continue;
    }
    try {
      std::ranges::move(run_backend(i, ref, *prepared), std::back_inserter(results));
    } catch (const Cancelled&) {
      throw;
    } catch (const CannotStart& error) {
      add(Status::RunError, concat("no fresh worker would start: ", error.what()));
    } catch (const std::exception& error) {
      add(Status::RunError, error.what());
    }
  }
  for (Result& result : results) add_case_traits(test_case, result);
  return std::move(results);
}

std::vector<Result> CaseRunner::run_backend(size_t index, const CaseRef& ref,
                                            PreparedCase& prepared) {
  const auto& [backend, expectations, cannot_start] = context_.contenders[index];
  const std::string artifacts = concat("artifacts/", safe_file_name(backend.name), "/",
                                       safe_file_name(ref.suite), "/", safe_file_name(ref.name));
  const EvaluateOptions options{
      .artifacts_folder = out_ + artifacts,
      .compile_only = context_.arguments.compile_only ||
                      (expectations && expectations->is_compile_only({ref.suite, ref.name})),
      .retries_crash = true,
      .saves_tensors = true};
  if (is_there(options.artifacts_folder)) fs::remove_all(options.artifacts_folder);
  std::vector<Result> results = evaluate(prepared, backends_[index], options);
  settle_artifacts(out_, artifacts, results);
  return results;
}

}  // namespace conformance

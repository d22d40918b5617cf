#include "runner/merge/merge.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "reference/core/require.h"
#include "reports/report_json.h"
#include "reports/results/result_summary.h"
#include "reports/saved_outputs.h"
#include "runner/gate/environment_diff.h"
#include "support/output_claim.h"

namespace conformance {
namespace {

struct Part {
  fs::path file;
  Report report;

  const Shard& shard() const { return *report.invocation.shard; }
};

using Parts = std::map<int64_t, Part>;  // by shard

Part read_part(const fs::path& file) {
  require_finished(file);
  require<UsageError>(fs::exists(file),
                      "a shard is missing: there is no {}; see that shard's log, and run it again",
                      file.string());
  Part part{file, read_report(file)};
  require<UsageError>(part.report.invocation.shard.has_value(),
                      "{} is not a shard; merge takes the reports of `conformance run --shard I/N`",
                      file.string());
  const Shard& shard = part.shard();
  require<UsageError>(1 <= shard.index && shard.index <= shard.count,
                      "{} claims to be shard {}/{}; run it again", file.string(), shard.index,
                      shard.count);
  require<UsageError>(part.report.complete,
                      "shard {}/{} ({}) is incomplete, as it was interrupted; run it again",
                      shard.index, shard.count, file.string());
  return part;
}

// A file that only one of two shards had a use for tells nothing.
std::vector<Difference> differences_between(const Report& first, const Report& other) {
  std::vector<Difference> differences = environment_differences(first, other);
  std::erase_if(differences, [](const Difference& difference) {
    return difference.is_about_file && (!difference.before || !difference.after);
  });
  return differences;
}

void require_same_run(const Part& first, const Part& other) {
  Strings reasons;
  if (first.shard().count != other.shard().count) {
    reasons.push_back(
        fmt::format("shard count: {} -> {}", first.shard().count, other.shard().count));
  }
  if (first.shard().selection_sha256 != other.shard().selection_sha256) {
    reasons.emplace_back("they divide different selections of cases");
  } else if (const std::string& ours = first.shard().cases_sha256,
             &theirs = other.shard().cases_sha256;
             !ours.empty() && !theirs.empty() && ours != theirs) {
    reasons.emplace_back("the files of their cases differ");
  }
  for (const Difference& difference : differences_between(first.report, other.report)) {
    if (!difference.is_about_machine) reasons.push_back(describe(difference));
  }
  if (reasons.empty()) return;
  fail<UsageError>(
      "{} and {} are mismatched; run all shards with the same config, options and libraries:\n  {}",
      first.file.string(), other.file.string(), join(reasons, "\n  "));
}

void require_all_shards(const Parts& parts) {
  constexpr size_t kMostListed = 20;
  const int64_t count = parts.begin()->second.shard().count;
  Strings missing;
  for (int64_t index = 1; index <= count && missing.size() < kMostListed; ++index) {
    if (!parts.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  require<UsageError>(missing.empty(), "missing {}: {}; pass the reports of all {}",
                      counted(count - std::ssize(parts), "shard"), join(missing, ", "), count);
}

Parts read_parts(const std::vector<fs::path>& reports) {
  Parts parts;
  for (const fs::path& path : reports) {
    Part part = read_part(report_file(path));
    for (const auto& [index, earlier] : parts) require_same_run(earlier, part);
    const Shard shard = part.shard();
    if (parts.contains(shard.index)) {
      fail<UsageError>("shard {}/{} is repeated: {} and {}; pass each shard once", shard.index,
                       shard.count, parts.at(shard.index).file.string(), part.file.string());
    }
    parts.emplace(shard.index, std::move(part));
  }
  require<UsageError>(!parts.empty(), "give the reports of the shards to merge");
  require_all_shards(parts);
  return parts;
}

void require_distinct(const std::vector<Result>& sorted) {
  const auto twin = std::ranges::adjacent_find(sorted, {}, [](const Result& result) {
    return std::tie(result.suite, result.case_name, result.backend, result.variant);
  });
  if (twin == sorted.end()) return;
  fail<UsageError>("{} on {} is repeated, so these are not shards of one run; run them again",
                   case_label(*twin), twin->backend);
}

// A report may come from anywhere, so neither a path in it nor a link beside it may lead elsewhere.
bool lies_among_artifacts(const fs::path& relative, const fs::path& folder) {
  if (*relative.begin() != "artifacts" || relative != relative.lexically_normal()) return false;
  std::error_code absent;
  return fs::canonical(folder / relative, absent) == fs::canonical(folder / ".") / relative;
}

// Returns false if they did not come along with the report.
bool copy_artifacts(const fs::path& relative, const fs::path& from, const fs::path& out) {
  if (!lies_among_artifacts(relative, from)) return false;
  std::error_code absent;
  if (fs::equivalent(from / relative, out / relative, absent)) return true;
  fs::create_directories((out / relative).parent_path());
  using enum fs::copy_options;
  fs::copy(from / relative, out / relative, recursive | overwrite_existing | skip_symlinks);
  return true;
}

void add_late_files(const Report& shard, Report& merged) {
  for (const BackendInfo& backend : shard.backends) {
    const auto same = std::ranges::find(merged.backends, backend.name, &BackendInfo::name);
    if (same == merged.backends.end()) continue;
    for (const LoadedFile& file : backend.files) {
      const bool is_known = std::ranges::any_of(same->files, [&](const LoadedFile& known) {
        return known.sha256 == file.sha256 && (!file.sha256.empty() || known.path == file.path);
      });
      if (!is_known) same->files.push_back(file);
    }
  }
}

void add_warning(Strings& warnings, const std::string& warning) {
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

Report join_parts(Parts parts, const fs::path& out) {
  const Report& first = parts.begin()->second.report;
  Report merged{
      .environment = first.environment, .invocation = first.invocation, .backends = first.backends};
  merged.invocation.shard.reset();
  merged.invocation.duration_ms = 0;

  for (auto& [index, part] : parts) {
    for (const std::string& warning : part.report.warnings) add_warning(merged.warnings, warning);
    add_late_files(part.report, merged);
    Strings differences;
    for (const Difference& difference : differences_between(first, part.report)) {
      differences.push_back(describe(difference));
    }
    if (!differences.empty()) {
      merged.warnings.push_back(
          fmt::format("the environment is that of shard 1; shard {} differs in {}", index,
                      join(differences, "; ")));
    }
    merged.invocation.started = std::min(merged.invocation.started, part.report.invocation.started);
    merged.invocation.requires_verdicts |= part.report.invocation.requires_verdicts;
    merged.invocation.duration_ms += part.report.invocation.duration_ms;
    for (Result& result : part.report.results) {
      if (!result.artifacts.empty() &&
          !copy_artifacts(result.artifacts, part.file.parent_path(), out)) {
        result.artifacts.clear();
      }
      for (const SavedOutput& output : result.saved_outputs)
        copy_output(output, part.report.folder, out);
      merged.results.push_back(std::move(result));
    }
  }
  sort_results(merged.results);
  require_distinct(merged.results);
  return merged;
}

}  // namespace

Report merge_shards(const std::vector<fs::path>& reports, const fs::path& out) {
  return join_parts(read_parts(reports), out);
}

}  // namespace conformance

#include "runner/run/selection.h"

#include <algorithm>
#include <charconv>
#include <set>
#include <tuple>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "reference/exec/parallel.h"
#include "runner/config/glob.h"
#include "runner/config/usage_error.h"
#include "runner/run/provenance.h"
#include "runner/run/shard.h"
#include "suites/generated.h"

namespace conformance {
namespace {

// A folder goes by its last name, so that reports from two machines match, or by as many more as
// tell it from the other suites.
std::string name_of_folder(const fs::path& folder, const Strings& suites) {
  fs::path name = folder.filename();
  const auto is_taken = [&] {
    return std::ranges::any_of(suites, [&](const std::string& other) {
      return other != folder && ("/" + other).ends_with("/" + name.string());
    });
  };
  for (fs::path rest = folder.parent_path(); is_taken() && rest.has_filename();
       rest = rest.parent_path()) {
    name = rest.filename() / name;
  }
  return name;
}

void add_suite(const std::string& suite, const Strings& all_suites, Selection& selection) {
  if (is_generated_suite(suite)) {
    if (!selection.suites.emplace(suite, suite).second) return;
    std::ranges::move(generated_cases(suite), std::back_inserter(selection.cases));
    return;
  }
  const fs::path builtin = builtin_suite_folder(suite, installation_prefix() / "share/conformance");
  const fs::path path = builtin.empty() ? fs::path(suite) : builtin;
  const std::string name = builtin.empty() ? name_of_folder(path, all_suites) : suite;
  if (!selection.suites.emplace(name, suite).second) return;
  if (!fs::exists(path)) {
    require<UsageError>(builtin.empty(), "the files of the suite '", suite, "' are missing from ",
                        path.string(), "; build or install again");
    fail<UsageError>(
        "there is no folder ", suite, ", and as a built-in name it is an ",
        unknown_name_message("suite", path.filename().string(), builtin_suite_names()));
  }
  const std::vector<CaseRef> cases = find_cases(name, path);
  require<UsageError>(!cases.empty(), "the suite ", path.string(),
                      " holds no case; one is a folder ",
                      "with model.onnx and test_data_set_0/input_0.pb, or a .onnxtxt file");
  selection.cases.insert(selection.cases.end(), cases.begin(), cases.end());
}

void keep_matching(const Strings& globs, Selection& selection) {
  Strings names;
  for (const CaseRef& ref : selection.cases) names.push_back(ref.name);
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(names, [&](const auto& name) { return glob_matches(glob, name); }))
      continue;
    selection.warnings.push_back(
        concat("-k '", glob, "' matches no case. It is a glob on the whole ",
               "name, as in '*pool*'; the nearest name is '", nearest_name(glob, names), "'"));
  }
  std::erase_if(selection.cases, [&](const CaseRef& ref) {
    return std::ranges::none_of(globs,
                                [&](const auto& glob) { return glob_matches(glob, ref.name); });
  });
}

void keep_using(const Strings& wanted, int jobs, Selection& selection) {
  std::vector<std::optional<Strings>> operators(selection.cases.size());
  constexpr int64_t kCostOfLoading = 10'000;
  run_in_chunks(std::ssize(operators), kCostOfLoading, jobs, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      try {
        const CaseRef& ref = selection.cases[i];
        operators[i] = ref.make ? ref.operators : operators_of(load_model_of(ref).model);
      } catch (const std::exception&) {
        operators[i].reset();  // it may hold the operator, so it stays and is reported
      }
    }
  });
  std::set<std::string> present;
  std::vector<CaseRef> kept;
  for (size_t i = 0; i < operators.size(); ++i) {
    if (operators[i]) present.insert(operators[i]->begin(), operators[i]->end());
    if (!operators[i] || std::ranges::find_first_of(*operators[i], wanted) != operators[i]->end()) {
      kept.push_back(selection.cases[i]);
    }
  }
  selection.cases = std::move(kept);
  for (const std::string& op : wanted) {
    if (present.contains(op) || present.empty()) continue;
    selection.warnings.push_back(concat("--op '", op, "' is in no selected case; the nearest is '",
                                        nearest_name(op, {present.begin(), present.end()}), "'"));
  }
}

Shard parse_shard(const std::string& text) {
  Shard shard{0, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(text.data(), end, shard.index).ptr;
  const bool is_whole = *slash == '/' && std::from_chars(slash + 1, end, shard.count).ptr == end;
  require<UsageError>(is_whole && 1 <= shard.index && shard.index <= shard.count,
                      "--shard takes I/N with I from 1 to N, such as 2/4, not '", text, "'");
  return shard;
}

void keep_shard(Shard shard, Selection& selection) {
  std::string listing;
  for (const CaseRef& ref : selection.cases) listing += concat(ref.suite, '\0', ref.name, '\0');
  shard.selection_sha256 = sha256(listing);
  std::vector<CaseRef> kept;
  for (const size_t position : shard_of(selection.cases.size(), shard.index, shard.count)) {
    kept.push_back(selection.cases[position]);
  }
  selection.cases = std::move(kept);
  selection.shard = shard;
}

}  // namespace

Selection select_cases(const Config& config, const RunArguments& arguments) {
  require<UsageError>(!config.suites.empty(), "no case is selected: \"suites\" is empty in ",
                      config.path.string(), "; name one, such as \"onnx-node\"");
  Selection selection;
  for (const std::string& suite : config.suites) add_suite(suite, config.suites, selection);
  std::ranges::sort(selection.cases, {},
                    [](const CaseRef& ref) { return std::tie(ref.suite, ref.name); });
  for (const CaseRef& ref : selection.cases) selection.all_cases.push_back({ref.suite, ref.name});

  if (!arguments.case_globs.empty()) keep_matching(arguments.case_globs, selection);
  if (!arguments.operators.empty()) keep_using(arguments.operators, config.jobs, selection);
  require<UsageError>(!selection.cases.empty(),
                      "no case is selected: ", join(selection.warnings, "; "));
  if (!arguments.shard.empty()) keep_shard(parse_shard(arguments.shard), selection);
  return selection;
}

}  // namespace conformance

#include "runner/expectations/iree_lists.h"

#include <nlohmann/json.hpp>
#include <set>

#include "runner/expectations/json5.h"
#include "support/json/json_view.h"

namespace conformance {
namespace {

const std::string kSkipCompile = "skip_compile_tests";
const std::string kSkipRun = "skip_run_tests";
const std::string kCompileFailures = "expected_compile_failures";
const std::string kRunFailures = "expected_run_failures";

// The last part alone, so that the cases may come from any folder.
std::string listed_name(const std::string& case_name) {
  return "onnx/node/generated/" + case_name.substr(case_name.rfind('/') + 1);
}

// A result, in as much detail as the lists can tell.
enum class Reached { Nothing, CompileFailure, NoVerdict, RunFailure, Pass };

Reached reached_by(const Result& result) {
  switch (result.status) {
    case Status::Skipped:
    case Status::InvalidCase:
      return Reached::Nothing;
    case Status::Pass:
      return Reached::Pass;
    case Status::Compiled:
    case Status::Inconclusive:
      return Reached::NoVerdict;
    default:
      const bool was_compiling = result.stage == "import" || result.stage == "compile";
      return was_compiling || result.status == Status::CompileError ? Reached::CompileFailure
                                                                    : Reached::RunFailure;
  }
}

class IreeLists : public Expectations {
 public:
  IreeLists(fs::path path, std::string text) : path_(std::move(path)) { read(std::move(text)); }

  std::optional<std::string> skip_reason(const CaseId& id) const override {
    if (!holds(kSkipCompile, id.name)) return std::nullopt;
    return "listed in " + kSkipCompile;
  }

  bool is_compile_only(const CaseId& id) const override { return holds(kSkipRun, id.name); }

  void judge(Result& result) const override {
    const Reached reached = reached_by(result);
    bool is_expected = reached == Reached::NoVerdict;
    if (reached == Reached::Nothing) {
      is_expected = result.status == Status::Skipped;
    } else if (holds(kCompileFailures, result.case_name)) {
      result.expectation = "a failure to compile";
      is_expected = reached == Reached::CompileFailure;
    } else if (holds(kSkipRun, result.case_name)) {
      result.expectation = "compiled";
    } else if (holds(kRunFailures, result.case_name)) {
      result.expectation = "a failed run";
      is_expected |= reached == Reached::RunFailure;
    } else {
      result.expectation = "pass";
      is_expected |= reached == Reached::Pass;
    }
    result.unexpected = !is_expected;
  }

  Strings dead_entries(const CaseList& cases) const override {
    std::set<std::string> dead;
    for (const auto& [key, names] : lists_) dead.insert(names.begin(), names.end());
    for (const CaseRef& ref : cases) dead.erase(listed_name(ref.name));
    return {dead.begin(), dead.end()};
  }

  int64_t update(const std::vector<const Result*>& results) override {
    read(read_text_file(path_));  // the file may have been edited during the run
    int64_t changed = 0;
    for (const Result* result : results) {
      const Reached reached = reached_by(*result);
      if (reached == Reached::Nothing) continue;
      const std::string name = listed_name(result->case_name);
      bool is_changed = set_listed(kCompileFailures, name, reached == Reached::CompileFailure);
      if (reached != Reached::NoVerdict) {
        is_changed |= set_listed(kRunFailures, name, reached == Reached::RunFailure);
      }
      changed += is_changed ? 1 : 0;
    }
    if (changed > 0) write_file_atomically(fs::canonical(path_), text_);
    return changed;
  }

 private:
  void read(std::string text) {
    text_ = std::move(text);
    const Json json = parse_json_text(json5::to_json(text_), path_);
    for (const std::string& key : iree_list_keys()) {
      const std::optional<JsonView> list = JsonView(json, path_).find(key);
      const Strings names = list ? list->texts() : Strings{};
      lists_[key] = {names.begin(), names.end()};
    }
  }

  bool holds(const std::string& key, const std::string& case_name) const {
    return lists_.at(key).contains(listed_name(case_name));
  }

  // Returns whether that was a change.
  bool set_listed(const std::string& key, const std::string& name, bool is_listed) {
    if (lists_[key].contains(name) == is_listed) return false;
    if (is_listed) {
      lists_[key].insert(name);
      json5::add_to_list(text_, key, name);
    } else {
      lists_[key].erase(name);
      json5::remove_from_list(text_, key, name);
    }
    return true;
  }

  fs::path path_;
  std::string text_;
  std::map<std::string, std::set<std::string>> lists_;
};

}  // namespace

const Strings& iree_list_keys() {
  static const Strings keys = {kSkipCompile, kSkipRun, kCompileFailures, kRunFailures};
  return keys;
}

std::unique_ptr<Expectations> iree_lists(const fs::path& path, std::string text) {
  return std::make_unique<IreeLists>(path, std::move(text));
}

}  // namespace conformance

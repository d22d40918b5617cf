#include "runner/run/model_selection.h"

#include <algorithm>
#include <set>

#include "reference/core/require.h"
#include "suites/model_case.h"
#include "support/characters.h"

namespace conformance {
namespace {

// A mistake in the inputs stops the run before it starts, and is not one failing case among many.
void check_model_suite(const ModelSuite& suite, Strings& warnings) {
  std::error_code unreadable;
  require<UsageError>(fs::is_regular_file(suite.model, unreadable), "there is no model file {}",
                      suite.model.string());
  const InputOptions& inputs = suite.inputs;
  const bool has_files = !inputs.archives.empty() || !inputs.files.empty();
  const fs::path folder = suite.model.parent_path();
  if (!has_files && is_present(folder / "test_data_set_0")) {
    warnings.push_back(fmt::format(
        "the inputs of {} are drawn, and test_data_set_0 beside it is not used; for that, pass "
        "--suite {}",
        suite.name, folder.string()));
  }
  try {
    ModelCase made = load_model_case(suite.model, inputs);
    if (has_files && !made.notes.empty()) {
      made.warnings.push_back("not every input is given. " + join(made.notes, " "));
    }
    for (const std::string& warning : made.warnings)
      warnings.push_back(suite.name + ": " + warning);
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception&) {
    return;  // a broken model is reported as its case's result
  }
}

// Its case's name, or as much of its path as tells it from the other suites.
std::string unused_suite_name(const ModelSuite& suite, const StringMap& taken) {
  if (!taken.contains(suite.name)) return suite.name;
  fs::path name = suite.model.filename();
  for (fs::path rest = suite.model.parent_path();
       taken.contains(as_utf8(name.string())) && rest.has_filename(); rest = rest.parent_path()) {
    name = rest.filename() / name;
  }
  return as_utf8(name.string());
}

}  // namespace

void add_model_suites(const Config& config, const InputOptions& overrides, Selection& selection,
                      std::map<std::string, CaseList>& lists) {
  std::set<std::string> seen;
  for (const std::string& argument : config.suites) {
    if (!is_model_suite(argument) || !seen.insert(argument).second) continue;
    const auto named = std::ranges::find(config.models, argument, &ModelSuite::name);
    ModelSuite suite =
        named != config.models.end() ? *named : ModelSuite{model_case_name(argument), argument};
    suite.inputs = overridden(suite.inputs, overrides);
    check_model_suite(suite, selection.warnings);
    const std::string name = unused_suite_name(suite, selection.suites);
    require<UsageError>(selection.suites.emplace(name, argument).second,
                        "two suites are named '{}'; give the model another \"name\"", name);
    const auto make = [suite] { return load_model_case(suite.model, suite.inputs).test_case; };
    lists[name] = CaseList({CaseRef{name, suite.name, suite.model, make}});
  }
  require<UsageError>(overrides.empty() || !seen.empty(),
                      "--inputs, --input, --dim, --range and --seed go with a model file, as in "
                      "--suite model.onnx; a generated suite takes its seed as in edges:seed=7");
}

}  // namespace conformance

#include "runner/locate/subject.h"

#include <utility>

#include "reference/core/require.h"
#include "reference/onnx_io/model_writer.h"
#include "reference/onnx_io/text_format.h"
#include "reference/reference.h"
#include "runner/locate/seeded_inputs.h"
#include "runner/run/selection.h"
#include "suites/input_files.h"

namespace conformance {
namespace {

bool is_bare_model(const fs::path& path, bool has_input_options) {
  if (!fs::is_regular_file(path)) return false;
  return has_input_options || path.extension() != kTextExtension ||
         parse_text_case(read_file(path)).data_sets.empty();
}

Subject from_model_file(const fs::path& path, const SubjectArguments& arguments) {
  LoadedModel loaded = load_model(path);
  Subject subject{"model", path.stem(), path, {std::move(loaded.model), std::move(loaded.bytes)}};
  Case& test_case = subject.test_case;
  Graph& graph = test_case.model.graph;
  require(!graph.outputs.empty(), "{}: the model has no output to compare", path.string());

  const SeededInputs seeded(graph, arguments.lengths, arguments.seed.value_or(0));
  size_t given = graph.inputs.size();
  Values inputs =
      read_inputs(arguments.inputs, graph, [&](const ValueInfo& input, const Values& others) {
        Value value = seeded.make(input, others);
        if (value.is_none()) return value;
        subject.notes.push_back(fmt::format("The input '{}' is {} from seed {}.", input.name,
                                            describe(value), arguments.seed.value_or(0)));
        --given;
        return value;
      });
  check_inputs(graph, inputs);
  const bool replaces_initializer = arguments.inputs.size() > given;
  if (replaces_initializer) test_case.model_bytes = serialize_model(test_case.model);
  test_case.data_sets.push_back({"test_data_set_0", std::move(inputs)});
  return subject;
}

CaseRef only_case(const CaseList& cases, const std::string& target) {
  require<UsageError>(!cases.empty(), "{} holds no case", target);
  const auto label = [](const CaseRef& ref) {
    return fmt::format("{} of {}", ref.name, ref.suite);
  };
  require<UsageError>(
      cases.size() == 1,
      "'{}' stands for {} cases, from {} to {}; name one, and its suite with --suite", target,
      cases.size(), label(cases[0]), label(cases[cases.size() - 1]));
  return cases[0];
}

}  // namespace

Subject load_subject(const SubjectArguments& arguments, const Config& config) {
  const fs::path path = arguments.target;
  const bool has_input_options =
      !arguments.inputs.empty() || !arguments.lengths.empty() || arguments.seed;
  const bool is_path = arguments.run.suites.empty() && fs::exists(path);
  if (is_path && is_bare_model(path, has_input_options)) return from_model_file(path, arguments);
  require<UsageError>(is_path || path.extension() != ".onnx", "there is no model file {}",
                      path.string());
  require<UsageError>(!has_input_options,
                      "--input, --dim and --seed go with a model file, and '{}' is none",
                      arguments.target);

  RunArguments selecting = arguments.run;
  selecting.case_globs = {arguments.target};
  const CaseRef ref = only_case(is_path ? CaseList(find_cases("folder", fs::canonical(path)))
                                        : select_cases(config, selecting).cases,
                                arguments.target);
  return {ref.suite, ref.name, ref.path, load_case(ref)};
}

void require_not_overwritten(const Subject& subject, const fs::path& out, const Strings& names) {
  for (const std::string& name : names) {
    if (subject.path.empty() || !fs::exists(out / name)) continue;
    const fs::path inside =
        fs::canonical(subject.path).lexically_relative(fs::canonical(out / name));
    require<UsageError>(*inside.begin() == "..", "that would overwrite {}; choose another --out",
                        subject.path.string());
  }
}

}  // namespace conformance

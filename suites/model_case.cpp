#include "suites/model_case.h"

#include <algorithm>
#include <utility>

#include "reference/core/limit_settings.h"
#include "reference/core/require.h"
#include "reference/exec/interpreter.h"
#include "reference/onnx_io/model_writer.h"
#include "reference/onnx_io/npy.h"
#include "suites/input_files.h"
#include "suites/npz.h"
#include "suites/seeded_inputs.h"
#include "support/characters.h"
#include "support/unknown_names.h"

namespace conformance {
namespace {

bool declares(const std::vector<ValueInfo>& values, const std::string& name) {
  return std::ranges::count(values, name, &ValueInfo::name) > 0;
}

InputReader array_reader(const std::string& name, std::string npy) {
  return [name, npy = std::move(npy)](const Type& declared) -> Value {
    try {
      if (declared.kind != ValueKind::Optional) return parse_npy(npy, declared.dtype);
      return Value::optional(parse_npy(npy, declared.element->dtype));
    } catch (const InvalidModel& error) {
      fail("the array '{}': {}", name, error.what());
    }
  };
}

class DataSetBuilder {
 public:
  DataSetBuilder(const InputOptions& options, ModelCase& made)
      : options_(options),
        made_(made),
        graph_(made.test_case.model.graph),
        files_(input_file_readers(options.files, graph_)),
        seeded_(graph_, options) {}

  // From the single files and the seed alone if `archive` is empty.
  void add(const fs::path& archive) {
    InputReaders inputs = files_;
    InputReaders outputs;
    auto arrays = archive.empty() ? StringMap() : read_npz(archive);
    try {
      for (auto& [name, npy] : arrays) {
        require<UsageError>((is_stored_output(name) ? outputs : inputs)
                                .emplace(name, array_reader(name, std::move(npy)))
                                .second,
                            "the input '{}' is given twice: here and as a file of its own", name);
      }
      add_data_set(inputs, outputs);
    } catch (const std::exception& error) {
      if (archive.empty()) throw;
      fail<UsageError>("{}: {}", archive.string(), message_with_remedy(error));
    }
  }

  void finish() {
    for (const std::string& name : seeded_.ranged_inputs()) {
      require<UsageError>(std::ranges::count(drawn_, name) > 0,
                          "the input '{}' is given, so its range has no effect; drop one", name);
    }
    if (replaces_initializer_) made_.test_case.model_bytes = serialize_model(made_.test_case.model);
  }

 private:
  bool is_stored_output(const std::string& name) const {
    const Strings known = input_names(graph_);
    if (std::ranges::count(known, name) > 0) {
      require<UsageError>(
          declares(graph_.inputs, name) || options_.archives.size() == 1,
          "'{}' has an initializer, which all data sets share; pass it as --input {}=FILE", name,
          name);
      return false;
    }
    require<UsageError>(
        declares(graph_.outputs, name), "{}{}", unknown_name_message("input", name, known),
        name.starts_with("arr_") ? ". Name each array, as in savez(file, x=x)" : "");
    return true;
  }

  Value draw(const ValueInfo& input, const Values& others) {
    Value value = seeded_.make(input, others);
    if (value.is_none() || std::ranges::count(drawn_, input.name) > 0) return value;
    drawn_.push_back(input.name);
    made_.notes.push_back(fmt::format("The input '{}' is {} from seed {}.", input.name,
                                      describe(value), options_.seed.value_or(0)));
    return value;
  }

  void add_data_set(const InputReaders& inputs, const InputReaders& outputs) {
    for (const auto& [name, reader] : inputs) {
      replaces_initializer_ = replaces_initializer_ || !declares(graph_.inputs, name);
    }
    std::vector<DataSet>& data_sets = made_.test_case.data_sets;
    DataSet& data_set = data_sets.emplace_back(fmt::format("test_data_set_{}", data_sets.size()));
    data_set.inputs =
        bind_inputs(inputs, graph_, [&](const ValueInfo& input, const Values& others) {
          require<UsageError>(outputs.empty(), "it stores outputs, so it needs the input '{}' too",
                              input.name);
          return draw(input, others);
        });
    check_inputs(graph_, data_set.inputs);
    for (const std::string& name : seeded_.overruled_lengths(data_set.inputs)) {
      made_.warnings.push_back(
          fmt::format("the length set for '{}' is not used in {}, whose inputs have another", name,
                      data_set.name));
    }
    if (outputs.empty()) return;
    Values& stored = data_set.stored_outputs.emplace();
    for (const ValueInfo& output : graph_.outputs) {
      require<UsageError>(outputs.contains(output.name),
                          "it stores some outputs but not '{}'; store all or none", output.name);
      stored.push_back(outputs.at(output.name)(output.type));
    }
  }

  const InputOptions& options_;
  ModelCase& made_;
  Graph& graph_;
  InputReaders files_;
  SeededInputs seeded_;
  Strings drawn_;
  bool replaces_initializer_ = false;
};

}  // namespace

ModelCase load_model_case(const fs::path& model, const InputOptions& options) {
  ModelCase made{case_without_data(model)};
  try {
    DataSetBuilder builder(options, made);
    for (const std::string& archive : options.archives) {
      require<UsageError>(!archive.empty(), "--inputs takes a .npz file, not an empty name");
      builder.add(archive);
    }
    if (options.archives.empty()) builder.add({});
    builder.finish();
  } catch (const std::exception& error) {
    fail<UsageError>("{}: {}", model.string(), message_with_remedy(error));
  }
  return made;
}

std::string model_case_name(const fs::path& model) {
  const fs::path folder = model.parent_path().filename();
  return as_utf8((model.stem() == "model" && !folder.empty() ? folder : model.stem()).string());
}

}  // namespace conformance

#include "suites/loader.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "reference/core/errors.h"
#include "reference/exec/interpreter.h"
#include "reference/onnx_io/folder.h"
#include "reference/onnx_io/text_format.h"
#include "reference/onnx_io/value_io.h"
#include "text/characters.h"
#include "text/json_file.h"

namespace conformance {
namespace {

constexpr std::string_view kDataSetPrefix = "test_data_set_";

// A pipe or a device would never end.
fs::path regular_file(fs::path path) {
  std::error_code unreadable;
  const bool is_there = fs::exists(fs::symlink_status(path, unreadable));
  require(!is_there || fs::is_regular_file(path, unreadable), path.string(),
          fs::exists(path, unreadable) ? " is not a file" : " is a link that leads nowhere");
  return path;
}

// A folder with the model and its data sets, or one text file.
class CaseFiles {
 public:
  explicit CaseFiles(const fs::path& path) {
    std::error_code absent;
    if (!fs::is_directory(path, absent)) {
      model_path_ = regular_file(path);
      return;
    }
    folder_.emplace(path);
    const bool is_binary = folder_->kind_of("model.onnx") == Folder::Kind::File;
    model_name_ = is_binary || !folder_->kind_of("model.onnxtxt") ? "model.onnx" : "model.onnxtxt";
    model_path_ = folder_->place_of(model_name_).path;
    if (!is_binary) regular_file(model_path_);
  }

  const std::optional<Folder>& folder() const { return folder_; }
  const std::string& model_path() const { return model_path_; }
  LoadedModel model() const {
    return folder_ ? load_model(*folder_, model_name_) : load_model(model_path_);
  }

 private:
  std::optional<Folder> folder_;
  std::string_view model_name_;
  std::string model_path_;
};

// Other keys are for other runners.
void read_tolerances(const fs::path& path, Case& test_case) {
  const nlohmann::json json = read_json_file(regular_file(path));
  require(json.is_object(), path.string(), ": it must hold an object, such as {\"rtol\": 0.001}");
  const auto read = [&](const char* key, double& tolerance) {
    const auto found = json.find(key);
    if (found == json.end()) return;
    require(found->is_number() && *found >= 0, path.string(), ": ", key,
            " must be a number of at least 0, not ", found->dump());
    tolerance = *found;
  };
  read("rtol", test_case.rtol);
  read("atol", test_case.atol);
}

DataSet read_data_set(const Folder& folder, const Graph& graph) {
  DataSet data_set{folder.path().filename(), read_numbered_values(folder, "input", graph.inputs)};
  Values outputs = read_numbered_values(folder, "output", graph.outputs);
  if (!outputs.empty()) data_set.stored_outputs = std::move(outputs);
  return data_set;
}

void add_folder_data_sets(const Folder& folder, Case& test_case) {
  // By length first, so that 10 follows 9.
  std::set<std::pair<size_t, std::string>> found;
  for (const auto& [name, kind] : folder.entries()) {
    if (!name.starts_with(kDataSetPrefix)) continue;
    require(kind != Folder::Kind::Lost, folder.path().native(), "/", name,
            " is a link that leads nowhere");
    if (kind == Folder::Kind::Folder) found.emplace(name.size(), name);
  }
  for (const auto& [length, name] : found) {
    test_case.data_sets.push_back(
        read_data_set(Folder(folder.place_of(name)), test_case.model.graph));
  }
}

// Takes the tensors that `declared` names out of `tensors`. An output may also be an input.
Values take_named(std::vector<Initializer>& tensors, const std::vector<ValueInfo>& declared) {
  Values values;
  for (const ValueInfo& info : declared) {
    const auto found = std::ranges::find(tensors, info.name, &Initializer::name);
    if (found == tensors.end()) continue;
    values.emplace_back(found->tensor);
    tensors.erase(found);
  }
  return values;
}

void add_text_data_sets(const fs::path& path, Case& test_case) {
  for (std::vector<Initializer>& tensors : parse_text_case(read_file(path)).data_sets) {
    DataSet data_set{concat(kDataSetPrefix, test_case.data_sets.size()),
                     take_named(tensors, test_case.model.graph.inputs)};
    Values outputs = take_named(tensors, test_case.model.graph.outputs);
    if (!outputs.empty()) data_set.stored_outputs = std::move(outputs);
    if (!tensors.empty()) {
      fail(path.string(), ": '", tensors[0].name, "' in ", data_set.name,
           " is given twice, or is no input or output of the graph");
    }
    test_case.data_sets.push_back(std::move(data_set));
  }
}

void check_data_set(const DataSet& data_set, const Graph& graph, const fs::path& path) {
  try {
    check_inputs(graph, data_set.inputs);
    if (!data_set.stored_outputs) return;
    require(data_set.stored_outputs->size() == graph.outputs.size(), "the model has ",
            counted(std::ssize(graph.outputs), "output"), ", but ", data_set.stored_outputs->size(),
            " are stored");
  } catch (const InvalidModel& error) {
    fail(path.string(), ", ", data_set.name, ": ", error.what());
  }
}

}  // namespace

bool Case::has_stored_outputs() const {
  return std::ranges::any_of(data_sets,
                             [](const DataSet& set) { return set.stored_outputs.has_value(); });
}

LoadedModel load_model_of(const CaseRef& ref) {
  if (!ref.make) return CaseFiles(ref.path).model();
  Case made = ref.make();
  return {std::move(made.model), std::move(made.model_bytes)};
}

Case load_case(const CaseRef& ref) {
  if (ref.make) return ref.make();
  const CaseFiles files(ref.path);
  const std::string& path = files.model_path();
  LoadedModel loaded = files.model();
  Case test_case{std::move(loaded.model), std::move(loaded.bytes)};
  const Graph& graph = test_case.model.graph;
  require(!graph.outputs.empty(), path, ": the model has no output to compare");
  // No engine could be told such a name, and it would be blamed for that.
  for (const auto* values : {&graph.inputs, &graph.outputs}) {
    for (const ValueInfo& value : *values) {
      const std::string name = as_utf8(value.name);
      require(name == value.name, path, ": the name '", name, "' is not UTF-8");
    }
  }

  if (const std::optional<Folder>& folder = files.folder()) {
    if (folder->kind_of("data.json")) read_tolerances(ref.path / "data.json", test_case);
    add_folder_data_sets(*folder, test_case);
  }
  if (path.ends_with(kTextExtension)) add_text_data_sets(path, test_case);
  if (test_case.data_sets.empty()) {
    require(graph.inputs.empty(), ref.path.string(), ": the model takes inputs, but there is no ",
            kDataSetPrefix, "0");
    test_case.data_sets.push_back({concat(kDataSetPrefix, 0)});
  }
  for (const DataSet& data_set : test_case.data_sets) check_data_set(data_set, graph, ref.path);
  return test_case;
}

}  // namespace conformance

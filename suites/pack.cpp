#include "suites/pack.h"

#include <cstring>
#include <memory>
#include <utility>

#include "reference/core/errors.h"
#include "reference/onnx_io/value_io.h"
#include "suites/loader.h"

namespace conformance {
namespace {

using Items = std::vector<std::string_view>;

Items items_of(std::string_view list) {
  Items items;
  while (!list.empty()) {
    uint32_t length = 0;
    require(list.size() >= sizeof length, "a length is cut short");
    std::memcpy(&length, list.data(), sizeof length);
    list.remove_prefix(sizeof length);
    require(list.size() >= length, "an item is cut short");
    items.push_back(list.substr(0, length));
    list.remove_prefix(length);
  }
  return items;
}

Values values_of(std::string_view list, const std::vector<ValueInfo>& declared) {
  const Items items = items_of(list);
  require(items.size() == declared.size(), "the values do not fit the model");
  Values values;
  values.reserve(items.size());
  for (size_t i = 0; i < items.size(); ++i)
    values.push_back(parse_value(items[i], declared[i].type));
  return values;
}

Case unpack(std::string_view packed) {
  const Items items = items_of(packed);
  require(items.size() == 3, "a case has three items");
  LoadedModel loaded = load_model_bytes(std::string(items[0]));
  const Graph& graph = loaded.model.graph;
  std::vector<DataSet> data_sets;
  data_sets.push_back(
      {"test_data_set_0", values_of(items[1], graph.inputs), values_of(items[2], graph.outputs)});
  return {std::move(loaded.model), std::move(loaded.bytes), std::move(data_sets)};
}

std::vector<CaseRef> cases_in(const std::shared_ptr<const std::string>& pack,
                              const std::string& suite, const fs::path& folder) {
  const Items whole = items_of(*pack);
  require(whole.size() == 1, "it is not one list");
  const Items items = items_of(whole[0]);
  require(items.size() % 2 == 0, "a name has no case");
  std::vector<CaseRef> cases;
  cases.reserve(items.size() / 2);
  for (size_t i = 0; i < items.size(); i += 2) {
    require(safe_file_name(items[i]) == items[i], "a name is not that of a folder");
    CaseRef& ref = cases.emplace_back(suite, std::string(items[i]), folder / items[i]);
    if (items[i + 1].empty()) continue;
    ref.make = [pack, packed = items[i + 1], path = ref.path.native()] {
      try {
        return unpack(packed);
      } catch (const std::exception&) {
        return load_case({.path = path});  // whose errors name the file at fault
      }
    };
  }
  return cases;
}

}  // namespace

std::vector<CaseRef> find_builtin_cases(const std::string& suite, const fs::path& folder) {
  const fs::path path = folder.native() + ".pack";
  if (!fs::is_regular_file(path)) return find_cases(suite, folder);
  try {
    return cases_in(std::make_shared<const std::string>(read_file(path)), suite, folder);
  } catch (const InvalidModel& error) {
    fail<FileError>(path.string(), " is broken: ", error.what(), "; remove it, or install again");
  }
}

}  // namespace conformance

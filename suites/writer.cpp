#include "suites/writer.h"

#include "reference/core/require.h"
#include "reference/onnx_io/value_io.h"

namespace conformance {
namespace {

void write_values(const fs::path& folder, std::string_view prefix, const Values& values,
                  const std::vector<ValueInfo>& declared) {
  for (size_t i = 0; i < values.size(); ++i) {
    write_value_file(folder / fmt::format("{}_{}.pb", prefix, i), values[i], declared.at(i).name);
  }
}

}  // namespace

void write_case(const Case& test_case, const fs::path& folder) {
  require<Unsupported>(!test_case.model_bytes.empty(), "a model above 2 GiB cannot be written");
  write_file(folder / "model.onnx", test_case.model_bytes);
  const Graph& graph = test_case.model.graph;
  for (size_t i = 0; i < test_case.data_sets.size(); ++i) {
    const DataSet& data_set = test_case.data_sets[i];
    const fs::path data = folder / fmt::format("test_data_set_{}", i);
    write_values(data, "input", data_set.inputs, graph.inputs);
    if (data_set.stored_outputs)
      write_values(data, "output", *data_set.stored_outputs, graph.outputs);
  }
  if (const Case usual; test_case.rtol != usual.rtol || test_case.atol != usual.atol) {
    write_file(folder / "data.json",
               fmt::format("{{\"rtol\": {}, \"atol\": {}}}\n", number_text(test_case.rtol),
                           number_text(test_case.atol)));
  }
}

}  // namespace conformance

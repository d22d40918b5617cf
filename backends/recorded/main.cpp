// Outputs that were produced elsewhere: DIR/CASE/test_data_set_N/output_M.pb or .npy.

#include "backends/protocol/worker.h"
#include "reference/core/require.h"
#include "reference/onnx_io/value_io.h"

namespace conformance::protocol {
namespace {

class RecordedBackend : public Backend {
 public:
  explicit RecordedBackend(const Options& options)
      : folder_(options.text("dir")), version_(options.text("version")) {
    require<FileError>(
        fs::is_directory(folder_),
        "{} is not a folder; set \"dir\" to the one that holds CASE/test_data_set_0/output_0.pb",
        folder_.string());
  }

  Identity identity() const override { return {.version = version_}; }

  Reply run(const Request& request) override {
    require<Unsupported>(!request.compile_only, "recorded outputs have nothing to compile");
    // The folder with the suite's name tells apart two cases of one name.
    fs::path recording = folder_ / request.suite / request.case_name;
    if (!fs::is_directory(recording)) recording = folder_ / request.case_name;
    require<Unsupported>(fs::is_directory(recording), "nothing is recorded for this case");

    Outcome outcome;
    for (const DataSet& data_set : request.data_sets) {
      const fs::path folder = recording / data_set.name;
      require<FileError>(fs::is_directory(folder), "{} is missing", folder.string());
      outcome.outputs.push_back(
          read_numbered_values(list_folder(folder), "output", request.outputs));
    }
    return reply_with(std::move(outcome));
  }

 private:
  fs::path folder_;
  std::string version_;
};

}  // namespace
}  // namespace conformance::protocol

int main() {
  using namespace conformance::protocol;
  return serve(
      [](const Hello& hello) { return std::make_unique<RecordedBackend>(Options(hello)); });
}

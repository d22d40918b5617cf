#include <algorithm>
#include <thread>
#include <utility>

#include "reference/reference.h"
#include "reports/text_table.h"
#include "runner/commands/commands.h"
#include "runner/commands/input_files.h"
#include "runner/commands/output_draft.h"
#include "runner/run/exit_code.h"

namespace conformance {
namespace {

// An earlier run's file of the other kind would be taken for this one's.
void remove_other_format(fs::path path) {
  fs::remove(path.replace_extension(path.extension() == ".npy" ? ".pb" : ".npy"));
}

}  // namespace

int exec_command(const ExecArguments& arguments) {
  Model model = load_model(arguments.model).model;
  Values inputs = read_inputs(arguments.inputs, model.graph);
  const bool was_given_npy = std::ranges::any_of(
      arguments.inputs, [](const std::string& input) { return input.ends_with(".npy"); });
  const bool wants_npy = arguments.format.empty() ? was_given_npy : arguments.format == "npy";
  const auto file_for = [&](const std::string& stem, const Value& value) {
    return stem + (wants_npy && value.is_tensor() ? ".npy" : ".pb");
  };
  const OutputDraft draft(arguments.out);

  RunOptions options{.bounds = false, .threads = arguments.threads};
  if (options.threads == 0) options.threads = static_cast<int>(std::thread::hardware_concurrency());
  if (arguments.save_intermediates) {
    options.on_node = [&](const Call& call, const Values& outputs) {
      for (size_t i = 0; i < outputs.size() && call.depth() == 0; ++i) {
        if (!call.wants_output(i)) continue;
        const std::string& name = call.node().outputs[i];
        // No draft: they are wanted most when a later node fails.
        const fs::path path =
            arguments.out / "intermediates" / file_for(safe_file_name(name), outputs[i]);
        write_value_file(path, outputs[i], name);
        remove_other_format(path);
      }
    };
  }
  const RunResult result = run_reference(model, std::move(inputs), options);

  std::vector<fs::path> paths;
  std::vector<Strings> rows = {{"output", "value", "file", ""}};
  for (size_t i = 0; i < result.outputs.size(); ++i) {
    const std::string& name = model.graph.outputs[i].name;
    const std::string file = file_for(concat("output_", i), result.outputs[i]);
    write_value_file(draft / file, result.outputs[i], name);
    const fs::path& path = paths.emplace_back(arguments.out / file);
    rows.push_back({printable(name), describe(result.outputs[i]), printable(path.string()),
                    result.outputs[i].any_tensor(&Tensor::is_random) ? "one random draw" : ""});
  }
  draft.publish();
  for (const fs::path& path : paths) remove_other_format(path);
  print(format_table(rows, "llll"));
  for (const Ambiguity* ambiguity : result.ambiguities) {
    print(concat("note: the spec is ambiguous here; another reading is that ",
                 ambiguity->other_reading, "\n"));
  }
  return kExitAsExpected;
}

}  // namespace conformance

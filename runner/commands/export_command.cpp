#include <unistd.h>

#include <cerrno>

#include "reference/core/require.h"
#include "runner/commands/commands.h"
#include "support/process/host.h"

namespace conformance {
namespace {

// Becomes the exporter, so it returns only on an error.
int export_cases(const std::string& python, const fs::path& out) {
  const fs::path script = installation_prefix() / "share/conformance/export_onnx_cases.py";
  execlp(python.c_str(), python.c_str(), script.c_str(), fs::absolute(out).c_str(), nullptr);
  fail<UsageError>("cannot start '{}': {}; pass --python an interpreter that has the onnx package",
                   python, std::generic_category().message(errno));
}

}  // namespace

Action export_command(CLI::App& command) {
  struct Arguments {
    std::string python = "python3";
    fs::path out;
  };
  auto a = std::make_shared<Arguments>();
  command.add_option("--python", a->python, "One that has onnx (python3)")->type_name("PROGRAM");
  command.add_option("--out", a->out, "A new folder")->type_name("DIR")->required();
  command.footer("Example:\n  conformance export --python venv/bin/python --out onnx-cases");
  return [a] { return export_cases(a->python, a->out); };
}

}  // namespace conformance

#include <unistd.h>

#include <cerrno>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "runner/commands/commands.h"
#include "runner/config/usage_error.h"

namespace conformance {

int export_command(const std::string& python, const fs::path& out) {
  const fs::path script = installation_prefix() / "share/conformance/export_onnx_cases.py";
  execlp(python.c_str(), python.c_str(), script.c_str(), fs::absolute(out).c_str(), nullptr);
  fail<UsageError>("cannot start '", python, "': ", std::generic_category().message(errno),
                   "; pass --python an interpreter that has the onnx package");
}

}  // namespace conformance

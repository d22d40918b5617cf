#include "runner/supervise/worker_command.h"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "backends/protocol/host.h"
#include "reference/core/errors.h"
#include "runner/supervise/python_command.h"

namespace conformance {

Command worker_command(const BackendConfig& backend, const fs::path& config_folder) {
  if (backend.type == "plugin") {
    return {nlohmann::json::parse(backend.options).at("command"), backend.env, config_folder};
  }
  if (backend.type == "python" || backend.type == "iree") return python_command(backend);
  const fs::path program =
      installation_prefix() / "libexec" / "conformance" / ("conformance-worker-" + backend.type);
  require<FileError>(fs::exists(program), "this build has no worker for '", backend.type, "' (",
                     program.string(), "); install that backend's toolkit and build again");
  Command command{{program}, backend.env};
  // It makes thousands of small allocations for each session, and frees them all at its end.
  if (backend.type == "onnxruntime" && std::getenv("GLIBC_TUNABLES") == nullptr) {
    command.env.emplace("GLIBC_TUNABLES",
                        "glibc.malloc.tcache_count=200:glibc.malloc.trim_threshold=0x4000000:"
                        "glibc.malloc.mmap_threshold=0x800000");
  }
  return command;
}

}  // namespace conformance

#include "runner/doctor/doctor.h"

#include "reference/core/text.h"
#include "reports/text_table.h"
#include "runner/commands/commands.h"
#include "runner/run/exit_code.h"
#include "runner/run/plan.h"
#include "runner/run/provenance.h"
#include "runner/supervise/worker_command.h"

namespace conformance {
namespace {

void print_field(const std::string& name, const std::string& value) {
  constexpr size_t kValueColumn = 20;
  if (value.empty()) return;
  std::string label = concat("  ", printable(name), " ");
  if (label.size() < kValueColumn) label.resize(kValueColumn, ' ');
  print(concat(label, printable(value, std::string(kValueColumn, ' ')), "\n"));
}

void print_machine() {
  const Environment environment = describe_environment();
  print(concat("conformance ", environment.tool_version, "\n"));
  print_field("system", environment.os);
  print_field("cpu", environment.cpu);
  print_field("gpu", environment.gpu.empty() ? "no NVIDIA driver" : environment.gpu);
  print_field("driver", environment.driver);
  for (const auto& [name, value] : environment.variables) print_field(name, value);
}

void print_identity(const protocol::Identity& identity) {
  BackendInfo info;
  add_identity(identity, info);
  print_field("handshake", concat("protocol ", protocol::kVersion));
  print_field("version", info.version.empty() ? "unknown" : info.version);
  for (const auto& [name, value] : info.details) print_field(name, value);
  for (const LoadedFile& file : info.files) {
    print_field("loads", concat(file.path, "\n",
                                file.sha256.empty() ? "cannot be read" : "sha256 " + file.sha256));
  }
}

// Returns whether a run could go ahead.
bool check_backend(const BackendConfig& backend, const WorkerSettings& settings) {
  const std::string heading = "\n" + printable(concat(backend.name, " (", backend.type, "): "));
  try {
    const protocol::Identity identity = Worker(backend, settings).start();
    if (backend.expectations) backend.expectations(/*is_for_update=*/false);
    print(heading + "ready\n");
    print_field("program", worker_command(backend, settings.config_folder).argv[0]);
    print_identity(identity);
    return true;
  } catch (const CannotStart& error) {
    print(concat(heading, "cannot start", backend.is_optional ? ", but is optional" : "", "\n  ",
                 printable(error.what(), "  "), "\n"));
    return backend.is_optional;
  } catch (const std::runtime_error& error) {
    print(concat(heading, "cannot start\n  ", printable(error.what(), "  "), "\n"));
    return false;
  }
}

}  // namespace

int doctor_command(const RunArguments& arguments) {
  if (arguments.config.empty()) {
    print_machine();
    print("\nPass --config FILE to check its backends.\n");
    return kExitAsExpected;
  }
  const Config config = effective_config(arguments);
  print_machine();
  if (config.backends.empty()) print("\nThe config has no backend, so only the reference runs.\n");
  bool can_run = true;
  for (const BackendConfig& backend : config.backends) {
    can_run &= check_backend(backend, worker_settings(config, arguments.compile_only));
  }
  return can_run ? kExitAsExpected : kExitNothingTested;
}

}  // namespace conformance

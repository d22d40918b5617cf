
#include "runner/commands/commands.h"
#include "runner/run/plan.h"
#include "runner/run/provenance.h"
#include "runner/supervise/worker_command.h"

namespace conformance {
namespace {

void print_field(const std::string& name, const std::string& value) {
  constexpr size_t kValueColumn = 20;
  if (value.empty()) return;
  std::string label = fmt::format("  {} ", printable(name));
  if (label.size() < kValueColumn) label.resize(kValueColumn, ' ');
  print("{}{}\n", label, printable(value, std::string(kValueColumn, ' ')));
}

void print_machine() {
  const Environment environment = describe_environment();
  print("conformance {}\n", environment.tool_version);
  print_field("system", environment.os);
  print_field("cpu", environment.cpu);
  print_field("gpu", environment.gpu.empty() ? "no NVIDIA driver" : environment.gpu);
  print_field("driver", environment.driver);
  for (const auto& [name, value] : environment.variables) print_field(name, value);
}

void print_identity(const protocol::Identity& identity) {
  BackendInfo info;
  add_identity(identity, info);
  print_field("handshake", fmt::format("protocol {}", protocol::kVersion));
  print_field("version", info.version.empty() ? "unknown" : info.version);
  for (const auto& [name, value] : info.details) print_field(name, value);
  for (const LoadedFile& file : info.files) {
    print_field("loads",
                fmt::format("{}\n{}", file.path,
                            file.sha256.empty() ? "cannot be read" : "sha256 " + file.sha256));
  }
}

// Returns whether a run could go ahead.
bool check_backend(const BackendConfig& backend, const WorkerSettings& settings) {
  const std::string heading =
      "\n" + printable(fmt::format("{} ({}): ", backend.name, backend.type));
  try {
    const protocol::Identity identity = Worker(backend, settings).start();
    if (backend.expectations) backend.expectations(/*is_for_update=*/false);
    print(heading + "ready\n");
    print_field("program", worker_command(backend, settings.config_folder).argv[0]);
    print_identity(identity);
    return true;
  } catch (const CannotStart& error) {
    print("{}cannot start{}\n  {}\n", heading, backend.is_optional ? ", but is optional" : "",
          printable(error.what(), "  "));
    return backend.is_optional;
  } catch (const std::runtime_error& error) {
    print("{}cannot start\n  {}\n", heading, printable(error.what(), "  "));
    return false;
  }
}

// Exits 2 if a run with these arguments could not start.
int examine_setup(const RunArguments& arguments) {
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

}  // namespace

Action doctor_command(CLI::App& command) {
  auto a = std::make_shared<RunArguments>();
  add_config(command, "--config", a->config, "The backends to start");
  add_repeated(command, "--backend", a->backends, "NAME", "Only this backend");
  command.add_flag("--compile-only", a->compile_only, "Ask for no device");
  command.footer("Example:\n  conformance doctor --config iree-cpu");
  return [a] { return examine_setup(*a); };
}

}  // namespace conformance

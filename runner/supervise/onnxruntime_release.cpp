#include "runner/supervise/onnxruntime_release.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <nlohmann/json.hpp>

#include "reference/core/require.h"
#include "support/open_file.h"
#include "support/process/host.h"
#include "support/process/interrupt.h"
#include "support/process/process.h"

namespace conformance {
namespace {

constexpr int kLookAgainMs = 100;

// As in scripts/environment.sh.
fs::path cache_folder() {
  for (const auto& [variable, inside] : {std::pair{"CONFORMANCE_CACHE", ""},
                                         {"XDG_CACHE_HOME", "conformance"},
                                         {"HOME", ".cache/conformance"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') return fs::absolute(value) / inside;
  }
  fail<FileError>("there is no home for the cache; set CONFORMANCE_CACHE to a folder");
}

// Empty on success, else the last line that it printed.
std::string failure_of(const Command& command) {
  Process process(command, /*descriptor=*/3);
  std::string output;
  std::array<char, 4096> buffer{};
  std::optional<int> status;
  while (!status) {
    require<Cancelled>(interrupt_signal() == 0, "interrupted");
    pollfd readable{process.output(), POLLIN, 0};
    poll(&readable, 1, kLookAgainMs);
    status = process.status();
    for (ssize_t count = 0; (count = read(process.output(), buffer.data(), buffer.size())) > 0;) {
      output.append(buffer.data(), count);
    }
  }
  if (*status == 0) return "";
  output.erase(output.find_last_not_of(" \n") + 1);
  return output.empty() ? "it printed nothing" : output.substr(output.rfind('\n') + 1);
}

void install_wheel(const std::string& version, const fs::path& target, const StringMap& env) {
  Command pip{{"python3", "-m", "pip", "install", "--quiet", "--disable-pip-version-check",
               "--no-input", "--no-user", "--no-deps", "--no-compile",
               "--only-binary=:all:", "--retries=2", "--target", target, "onnxruntime==" + version},
              env};
  pip.env["PIP_REQUIRE_VIRTUALENV"] = "0";
  const std::string failure =
      find_program("python3").empty() ? "python3 is not on PATH" : failure_of(pip);
  if (failure.empty()) return;
  // The library in a wheel needs no Python, and a release may have no wheel for this one.
  pip.argv.emplace_back("--python-version=3.12");
  fs::remove_all(target);
  require<FileError>(
      !find_program("python3").empty() && failure_of(pip).empty(),
      "pip cannot get ONNX Runtime {0} ({1}). See that PyPI has that release. Offline, run `pip "
      "download --no-deps onnxruntime=={0}` on another machine, copy the wheel into a folder here, "
      "and set PIP_NO_INDEX=1 and PIP_FIND_LINKS to that folder; or set \"library\" in place of "
      "\"version\"",
      version, failure);
}

// The lock keeps other runs from fetching it too, and the rename from seeing half of it.
void fetch_release(const std::string& version, const fs::path& folder, const StringMap& env) {
  std::error_code shows_below;
  fs::create_directories(folder.parent_path(), shows_below);
  const OpenFile lock(folder.string() + ".lock", O_RDWR | O_CREAT);
  if (lock.fd() < 0)
    fail_with_errno("write in the cache (CONFORMANCE_CACHE)", folder.parent_path());
  while (flock(lock.fd(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) fail_with_errno("lock", folder);
    require<Cancelled>(interrupt_signal() == 0, "interrupted");
    poll(nullptr, 0, kLookAgainMs);
  }
  if (fs::exists(folder)) return;
  std::fputs(
      fmt::format("Fetching ONNX Runtime {} into {}, once\n", version, folder.string()).c_str(),
      stderr);
  const fs::path draft = folder.string() + ".draft";
  fs::remove_all(draft);
  install_wheel(version, draft, env);
  fs::rename(draft, folder);
}

fs::path release_folder(const std::string& version, const StringMap& env) {
  const fs::path folder = cache_folder() / "onnxruntime-wheels" / version;
  // So that the other jobs do not each wait for the same failure.
  static StringMap failures;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  if (failures.contains(folder)) throw FileError(failures[folder]);
  try {
    if (!fs::exists(folder)) fetch_release(version, folder, env);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    throw FileError(failures[folder] = error.what());
  }
  return folder;
}

}  // namespace

std::string options_with_release(const BackendConfig& backend) {
  nlohmann::json options = nlohmann::json::parse(backend.options);
  const std::string version = options.value("version", "");
  if (version.empty()) return backend.options;
  require<FileError>(options.value("library", "").empty(),
                     "both \"version\" ({}) and \"library\" ({}) are set; leave one out", version,
                     options.value("library", ""));
  const auto parts = split_at(version, '.');
  require<FileError>(parts.size() >= 2 && parse_number<unsigned>(parts[0]) &&
                         parse_number<unsigned>(parts[1]) &&
                         version.find_first_not_of("0123456789.abcdeoprstv") == std::string::npos,
                     "\"version\" takes a release such as 1.24.2, not '{}'", version);
  options["library"] = release_folder(version, backend.env).string();
  return options.dump();
}

}  // namespace conformance

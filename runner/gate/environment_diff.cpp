#include "runner/gate/environment_diff.h"

#include <map>

#include "support/characters.h"
#include "support/files.h"
#include "support/text.h"

namespace conformance {
namespace {

// Without its version, so that two releases of a library are compared with each other.
std::string role_of(const LoadedFile& file) {
  const std::string name = fs::path(file.path).filename();
  const size_t version = name.find(".so.");
  return version == std::string::npos ? name : name.substr(0, version + 3);
}

// Collects one report's facts into one side of a table.
class Facts {
 public:
  using Table = std::map<std::string, Difference>;
  using Side = std::optional<std::string> Difference::*;

  Facts(Table& table, Side side) : table_(table), side_(side) {}

  void add(const Report& report) {
    const Environment& environment = report.environment;
    add("tool_version", environment.tool_version);
    add("host", environment.host, kAboutMachine);
    add("os", environment.os, kAboutMachine);
    add("cpu", environment.cpu, kAboutMachine);
    add("cpu_features", environment.cpu_features, kAboutMachine);
    add("gpu", environment.gpu, kAboutMachine);
    add("driver", environment.driver, kAboutMachine);
    add_variables("variables.", environment.variables);
    add_variables("variables.", report.invocation.config_variables);
    add("config.sha256", report.invocation.config_sha256);
    add("options", join(report.invocation.options, " "));
    for (const BackendInfo& backend : report.backends) add(backend);
  }

 private:
  static constexpr bool kAboutMachine = true;

  void add(const BackendInfo& backend) {
    const std::string prefix = fmt::format("backends.{}.", backend.name);
    add(prefix + "type", backend.type);
    add(prefix + "version", backend.version);
    add(prefix + "tolerance", backend.tolerance);
    add(prefix + "skipped", backend.skipped);
    add_variables(prefix + "env.", backend.env);
    for (const auto& [key, value] : backend.options)
      add(fmt::format("{}options.{}", prefix, key), value);
    for (const auto& [key, value] : backend.details) {
      add(fmt::format("{}details.{}", prefix, key), value, kAboutMachine);
    }
    std::map<std::string, int> seen;
    for (const LoadedFile& file : backend.files) {
      std::string role = role_of(file);
      if (const int count = ++seen[role]; count > 1) role += fmt::format("#{}", count);
      const std::string path = fmt::format("{}files.{}.path", prefix, role);
      const std::string hash = fmt::format("{}files.{}.sha256", prefix, role);
      add(path, file.path, kAboutMachine);
      add(hash, file.sha256);
      table_[path].is_about_file = table_[hash].is_about_file = true;
    }
  }

  // A variable that is set but empty differs from one that is not set.
  void add_variables(const std::string& prefix, const StringMap& variables) {
    for (const auto& [name, value] : variables) {
      // What a search path leads to is compared by its hash.
      set(prefix + name, value, name.ends_with("_VISIBLE_DEVICES") || name == "LD_LIBRARY_PATH");
    }
  }

  void add(const std::string& name, const std::string& value, bool is_about_machine = false) {
    if (!value.empty()) set(name, value, is_about_machine);
  }

  void set(const std::string& name, const std::string& value, bool is_about_machine) {
    Difference& fact = table_[name];
    fact.name = name;
    fact.*side_ = value;
    fact.is_about_machine = is_about_machine;
  }

  Table& table_;
  Side side_;
};

}  // namespace

std::vector<Difference> environment_differences(const Report& before, const Report& after) {
  Facts::Table table;
  Facts(table, &Difference::before).add(before);
  Facts(table, &Difference::after).add(after);
  std::vector<Difference> differences;
  for (auto& [name, fact] : table) {
    if (fact.before != fact.after) differences.push_back(std::move(fact));
  }
  return differences;
}

std::string side_text(const Difference& difference, const std::optional<std::string>& side) {
  if (!side) return "(none)";
  if (side->empty()) return "(empty)";
  return one_line(*side, difference.name.ends_with(".sha256") ? 16 : 400);
}

std::string describe(const Difference& difference) {
  return fmt::format("{}: {} -> {}", one_line(difference.name),
                     side_text(difference, difference.before),
                     side_text(difference, difference.after));
}

}  // namespace conformance

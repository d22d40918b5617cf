#include "runner/run/repro.h"

#include "runner/config/model_suites.h"
#include "support/glob.h"
#include "support/process/host.h"
#include "support/text.h"

namespace conformance {
namespace {

// The short name only if it leads to this very program.
std::string own_command() {
  const fs::path self = installation_prefix() / "bin" / "conformance";
  std::error_code not_found;
  return fs::equivalent(find_program("conformance"), self, not_found) ? "conformance"
                                                                      : self.string();
}

}  // namespace

std::string repro_command(const Result& result, const Report& report) {
  static const std::string program = own_command();
  const Invocation& run = report.invocation;
  Strings words = {program,     "run",
                   "--config",  run.config,
                   "--suite",   run.suites.at(result.suite),
                   "-k",        glob_escape(result.case_name),
                   "--backend", result.backend};
  // Any other suite refuses the options for a model's inputs, which come first.
  size_t first = 0;
  if (InputOptions dropped; !is_model_suite(run.suites.at(result.suite))) {
    while (first + 1 < run.options.size() &&
           take_argument(run.options[first], run.options[first + 1], dropped)) {
      first += 2;
    }
  }
  words.insert(words.end(), run.options.begin() + first, run.options.end());
  if (is_failure(result.status) && !result.unexpected) words.emplace_back("--ignore-expectations");
  // Not the default folder, which may hold the report that this command came from.
  words.insert(words.end(), {"--out", "conformance-out/repro"});

  std::string assignments;
  for (const auto& [name, value] : run.config_variables) {
    assignments += fmt::format("{}={} ", name, shell_quote(value));
  }
  return assignments + shell_command(words);
}

}  // namespace conformance

#include "suites/input_options.h"

#include <algorithm>
#include <utility>

namespace conformance {
namespace {

constexpr std::pair<std::string_view, Strings InputOptions::*> kListOptions[] = {
    {"--inputs", &InputOptions::archives},
    {"--input", &InputOptions::files},
    {"--dim", &InputOptions::lengths},
    {"--range", &InputOptions::ranges},
};

void override_by_name(Strings& assignments, const Strings& overrides) {
  const auto name = [](const std::string& text) { return text.substr(0, text.rfind('=')); };
  std::erase_if(assignments, [&](const std::string& assignment) {
    return std::ranges::count(overrides, name(assignment), name) > 0;
  });
  assignments.insert(assignments.end(), overrides.begin(), overrides.end());
}

fs::path absolute_if_present(const fs::path& file) {
  std::error_code unreadable;
  return fs::exists(file, unreadable) ? fs::absolute(file) : fs::path();
}

}  // namespace

InputOptions overridden(InputOptions base, const InputOptions& overrides) {
  if (!overrides.archives.empty()) base.archives = overrides.archives;
  if (overrides.seed) base.seed = overrides.seed;
  override_by_name(base.files, overrides.files);
  override_by_name(base.lengths, overrides.lengths);
  override_by_name(base.ranges, overrides.ranges);
  return base;
}

Strings as_arguments(const InputOptions& options) {
  const InputOptions absolute = with_files_moved(options, absolute_if_present);
  Strings words;
  for (const auto& [option, list] : kListOptions) {
    for (const std::string& value : absolute.*list) {
      words.insert(words.end(), {std::string(option), value});
    }
  }
  if (options.seed) words.insert(words.end(), {"--seed", fmt::to_string(*options.seed)});
  return words;
}

bool take_argument(const std::string& option, const std::string& value, InputOptions& options) {
  if (option == "--seed") {
    options.seed = parse_number<uint64_t>(value);
    return options.seed.has_value();
  }
  for (const auto& [known, list] : kListOptions) {
    if (option != known) continue;
    (options.*list).push_back(value);
    return true;
  }
  return false;
}

InputOptions with_files_moved(InputOptions options,
                              const std::function<fs::path(const fs::path&)>& move) {
  const auto move_tail = [&](std::string& text, size_t start) {
    const fs::path moved = move(text.substr(start));
    if (!moved.empty()) text = text.substr(0, start) + moved.string();
    return !moved.empty();
  };
  for (std::string& archive : options.archives) move_tail(archive, 0);
  for (std::string& assignment : options.files) {
    // Both the name and the path may hold '='.
    size_t sign = assignment.find('=');
    while (sign != std::string::npos && !move_tail(assignment, sign + 1)) {
      sign = assignment.find('=', sign + 1);
    }
  }
  return options;
}

}  // namespace conformance

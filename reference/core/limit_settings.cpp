#include "reference/core/limit_settings.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "reference/core/limits.h"
#include "reference/core/require.h"
#include "support/json/json_file.h"

namespace conformance {
namespace {

struct Setting {
  std::string name;
  int64_t& value;
  int64_t most = INT64_MAX;
};

const std::vector<Setting>& settings() {
  static const std::vector<Setting> all = {
      {"tensor_bytes", limits().tensor_bytes},
      {"reference_bytes", limits().reference_bytes},
      {"graph_nesting", limits().graph_nesting, kDeepestSetting},
      {"loop_iterations", limits().loop_iterations},
      {"json_depth", json_depth_limit, kDeepestSetting}};
  return all;
}

void read_assignment(std::string_view assignment) {
  const size_t sign = std::min(assignment.find('='), assignment.size());
  const std::string_view name = assignment.substr(0, sign);
  const std::string_view digits = assignment.substr(std::min(sign + 1, assignment.size()));
  const double value = parse_number<double>(digits).value_or(0);
  require<std::invalid_argument>(
      std::ranges::count(settings(), name, &Setting::name) > 0 && value >= 1 &&
          value == std::floor(value),
      "{} holds '{}'; it takes NAME=N, with commas between, for {} and an integer above 0",
      kLimitsVariable, assignment, join(limit_names(), ", "));
  set_limit(name, value < 0x1p63 ? static_cast<int64_t>(value) : INT64_MAX);
}

}  // namespace

std::vector<std::string> limit_names() { return mapped(settings(), &Setting::name); }

void reset_limits() {
  limits() = default_limits();
  json_depth_limit = kDefaultJsonDepth;
}

void set_limit(std::string_view name, int64_t value) {
  for (const Setting& setting : settings()) {
    if (setting.name == name) setting.value = std::min(value, setting.most);
  }
}

void read_limits_variable() {
  const char* variable = std::getenv(kLimitsVariable);
  std::string text = variable != nullptr ? variable : "";
  std::erase(text, ' ');
  if (text.ends_with(',')) text.pop_back();
  for (const std::string_view assignment : split_at(text, ',')) read_assignment(assignment);
}

std::string limits_text() {
  const auto assignment = [](const Setting& s) { return fmt::format("{}={}", s.name, s.value); };
  return join(mapped(settings(), assignment), ",");
}

std::string message_with_remedy(const std::exception& error) {
  const auto* exceeded = dynamic_cast<const LimitExceeded*>(&error);
  if (exceeded == nullptr) return error.what();
  const auto setting = std::ranges::find(settings(), exceeded->setting, &Setting::name);
  if (setting == settings().end() || setting->value == setting->most) return error.what();
  return fmt::format("{}; raise it in the config's \"limits\", or set {}={}=N", error.what(),
                     kLimitsVariable, setting->name);
}

}  // namespace conformance

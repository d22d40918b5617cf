#include "text/limit_settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "reference/core/errors.h"
#include "reference/core/limits.h"

namespace conformance {
namespace {

constexpr int64_t kUsualJsonDepth = 100;
int64_t json_depth = kUsualJsonDepth;

struct Setting {
  std::string_view name;
  int64_t& value;
  int64_t most = INT64_MAX;
};

const std::vector<Setting>& settings() {
  static const std::vector<Setting> all = {
      {"tensor_bytes", limits().tensor_bytes},
      {"reference_bytes", limits().reference_bytes},
      {"graph_nesting", limits().graph_nesting, kDeepestSetting},
      {"loop_iterations", limits().loop_iterations},
      {"json_depth", json_depth, kDeepestSetting}};
  return all;
}

const Setting* setting_named_in(std::string_view message) {
  for (const Setting& setting : settings()) {
    if (message.find(concat("limits.", setting.name)) != std::string_view::npos) return &setting;
  }
  return nullptr;
}

void read_assignment(std::string_view assignment) {
  const size_t sign = std::min(assignment.find('='), assignment.size());
  const std::string_view name = assignment.substr(0, sign);
  const std::string_view digits = assignment.substr(std::min(sign + 1, assignment.size()));
  double value = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  require<std::invalid_argument>(
      std::ranges::count(settings(), name, &Setting::name) > 0 &&
          end == digits.data() + digits.size() && value >= 1 && value == std::floor(value),
      kLimitsVariable, " holds '", assignment, "'; it takes NAME=N, with commas between, for ",
      join(limit_names(), ", "), " and a whole number above 0");
  set_limit(name, value < 0x1p63 ? static_cast<int64_t>(value) : INT64_MAX);
}

}  // namespace

int64_t json_depth_limit() { return json_depth; }

std::vector<std::string> limit_names() {
  std::vector<std::string> names;
  for (const Setting& setting : settings()) names.emplace_back(setting.name);
  return names;
}

void reset_limits() {
  limits() = default_limits();
  json_depth = kUsualJsonDepth;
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
  for (std::string_view rest = text; !rest.empty();) {
    const size_t end = std::min(rest.find(','), rest.size());
    read_assignment(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
}

std::string limits_text() {
  std::vector<std::string> assignments;
  for (const Setting& setting : settings()) {
    assignments.push_back(concat(setting.name, "=", setting.value));
  }
  return join(assignments, ",");
}

bool names_a_limit(std::string_view message) { return setting_named_in(message) != nullptr; }

std::string with_limit_remedy(std::string message) {
  const Setting* setting = setting_named_in(message);
  if (setting == nullptr || message.find(kLimitsVariable) != std::string::npos) return message;
  if (setting->value == setting->most) return message;
  return concat(message, "; raise it in the config's \"limits\", or set ", kLimitsVariable, "=",
                setting->name, "=N");
}

}  // namespace conformance

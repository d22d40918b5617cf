#include "support/json/json_view.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/require.h"
#include "support/unknown_names.h"

namespace conformance {

JsonView::JsonView(const Json& json, fs::path file, std::string place)
    : json_(&json), file_(std::move(file)), place_(std::move(place)) {}

bool JsonView::is_text() const { return json_->is_string(); }
bool JsonView::is_list() const { return json_->is_array(); }
bool JsonView::is_object() const { return json_->is_object(); }

void JsonView::reject(const std::string& why) const {
  fail<UsageError>("{}: {}{}{}", file_.string(), place_, place_.empty() ? "" : ": ", why);
}

void JsonView::expect(bool holds, const std::string& kind) const {
  if (holds) return;
  const std::string found = is_list() ? "a list" : (is_object() ? "an object" : json_text(*json_));
  fail<UsageError>("{}: {} must be {}, not {}", file_.string(),
                   place_.empty() ? "the file" : place_, kind, found);
}

std::string JsonView::text() const {
  expect(is_text(), "text");
  return *json_;
}

std::string JsonView::choice(std::string_view what, const Strings& known) const {
  std::string chosen = text();
  if (std::ranges::count(known, chosen) == 0) reject(unknown_name_message(what, chosen, known));
  return chosen;
}

bool JsonView::flag() const {
  expect(json_->is_boolean(), "true or false");
  return *json_;
}

double JsonView::number(double least) const {
  expect(json_->is_number() && json_->get<double>() >= least,
         fmt::format("a number of at least {}", number_text(least)));
  return *json_;
}

int64_t JsonView::integer(int64_t least) const {
  // As in JSON Schema, 8e9 and 2.0 are integers too.
  const double value = json_->is_number() ? json_->get<double>() : NAN;
  expect(value == std::floor(value) && value >= static_cast<double>(least),
         fmt::format("an integer of at least {}", least));
  return value < 0x1p63 ? json_->get<int64_t>() : INT64_MAX;
}

std::vector<JsonView> JsonView::items() const {
  expect(is_list(), "a list");
  std::vector<JsonView> views;
  for (const Json& item : *json_) {
    views.emplace_back(item, file_, fmt::format("{}[{}]", place_, views.size()));
  }
  return views;
}

Strings JsonView::texts() const { return mapped(items(), &JsonView::text); }

JsonView JsonView::member(const std::string& key, const Json& value) const {
  return {value, file_, place_.empty() ? key : fmt::format("{}.{}", place_, key)};
}

std::vector<std::pair<std::string, JsonView>> JsonView::members() const {
  expect(is_object(), "an object");
  std::vector<std::pair<std::string, JsonView>> views;
  for (const auto& [key, value] : json_->items()) views.emplace_back(key, member(key, value));
  return views;
}

void JsonView::allow_keys(const Strings& known) const {
  expect(is_object(), "an object");
  for (const auto& [key, value] : json_->items()) {
    if (std::ranges::count(known, key) == 0) reject(unknown_name_message("key", key, known));
  }
}

std::optional<JsonView> JsonView::find(const std::string& key) const {
  expect(is_object(), "an object");
  const auto found = json_->find(key);
  if (found == json_->end()) return std::nullopt;
  return member(key, *found);
}

JsonView JsonView::at(const std::string& key) const {
  const std::optional<JsonView> found = find(key);
  if (!found) reject(fmt::format("the key '{}' is missing; add it", key));
  return *found;
}

}  // namespace conformance

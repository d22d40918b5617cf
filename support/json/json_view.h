#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "support/json/json_file.h"
#include "support/text.h"

namespace conformance {

// A value in a user's JSON file. Every reader throws UsageError with the file and the place, as
// in "ci.json: backends[0].name must be text, not 3". The Json must outlive the view.
class JsonView {
 public:
  JsonView(const Json& json, fs::path file, std::string place = "");

  const Json& json() const { return *json_; }
  bool is_text() const;
  bool is_list() const;
  bool is_object() const;

  std::string text() const;
  std::string choice(std::string_view what, const Strings& known) const;
  bool flag() const;
  double number(double least) const;
  int64_t integer(int64_t least) const;
  std::vector<JsonView> items() const;
  Strings texts() const;
  // Sorted by key.
  std::vector<std::pair<std::string, JsonView>> members() const;

  // Any other key is an error that names the nearest of these.
  void allow_keys(const Strings& known) const;
  std::optional<JsonView> find(const std::string& key) const;
  JsonView at(const std::string& key) const;

  [[noreturn]] void reject(const std::string& why) const;

 private:
  void expect(bool holds, const std::string& kind) const;
  JsonView member(const std::string& key, const Json& value) const;

  const Json* json_;
  fs::path file_;
  std::string place_;
};

}  // namespace conformance

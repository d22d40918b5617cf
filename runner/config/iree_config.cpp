#include "runner/config/iree_config.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runner/expectations/iree_lists.h"
#include "runner/expectations/json5.h"
#include "support/json/json_view.h"
#include "support/output_draft.h"

namespace conformance {
namespace {

const Strings kRequiredKeys = {"config_name", "iree_compile_flags", "iree_run_module_flags"};

}  // namespace

bool is_iree_config(std::string_view text) {
  return std::ranges::any_of(kRequiredKeys, [&](auto& key) { return json5::has_key(text, key); });
}

void read_iree_config(const std::string& text, Config& config) {
  const Json json = parse_json_text(json5::to_json(text), config.path);
  const JsonView view(json, config.path);
  Strings keys = kRequiredKeys;
  keys.insert(keys.end(), iree_list_keys().begin(), iree_list_keys().end());
  view.allow_keys(keys);

  const JsonView name = view.at("config_name");
  if (name.text().empty() || name.text() == kReferenceBackend) name.reject("choose another name");
  const Json options = {// As IREE's suite does when it imports its cases.
                        {"import_flags", Strings{"--opset-version", "17"}},
                        {"compile_flags", view.at("iree_compile_flags").texts()},
                        {"compiler_threads", true},
                        {"run_flags", view.at("iree_run_module_flags").texts()}};
  config.backends.push_back({.name = name.text(),
                             .type = "iree",
                             .options = options.dump(),
                             .expectations = [path = config.path, text](bool is_for_update) {
                               if (is_for_update) require_updatable(path);
                               return iree_lists(path, text);
                             }});
}

}  // namespace conformance

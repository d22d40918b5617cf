#include "runner/iree_config/iree_config.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runner/commands/output_draft.h"
#include "runner/config/json_view.h"
#include "runner/iree_config/iree_lists.h"
#include "runner/iree_config/json5.h"

namespace conformance {
namespace {

const Strings kRequiredKeys = {"config_name", "iree_compile_flags", "iree_run_module_flags"};

}  // namespace

bool is_iree_config(const fs::path& path) {
  const std::string text = read_text_file(path);
  return std::ranges::any_of(kRequiredKeys, [&](auto& key) { return json5::has_key(text, key); });
}

void read_iree_config(Config& config) {
  const Json json = parse_json_text(json5::to_json(read_text_file(config.path)), config.path);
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
                             .expectations = [path = config.path](bool is_for_update) {
                               if (is_for_update) require_updatable(path);
                               return load_iree_lists(path);
                             }});
}

}  // namespace conformance

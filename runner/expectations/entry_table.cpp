#include "runner/expectations/entry_table.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "support/glob.h"

namespace conformance {
namespace {

bool is_name(const std::string& pattern, const std::string& name) {
  return pattern == name || pattern == glob_escape(name);
}

auto precedence(const EntryKey& key, const Result& result) {
  return std::tuple(is_name(key.case_pattern, result.case_name),
                    is_name(key.variant_pattern, result.variant), !key.variant_pattern.empty(),
                    !key.suite.empty(), key.case_pattern.size(), key.variant_pattern.size());
}

}  // namespace

EntryTable::EntryTable(ExpectationsDocument document) : document_(std::move(document)) {
  for (const auto& [key, written] : document_.entries) {
    if (is_glob(key.case_pattern)) globs_.push_back(key);
  }
}

std::vector<EntryKey> EntryTable::keys_for_case(const std::string& suite,
                                                const std::string& name) const {
  std::set<EntryKey> keys;
  const std::string literal = glob_escape(name);
  for (auto item = document_.entries.lower_bound({literal});
       item != document_.entries.end() && item->first.case_pattern == literal; ++item) {
    keys.insert(item->first);
  }
  for (const EntryKey& key : globs_) {
    if (glob_matches(key.case_pattern, name)) keys.insert(key);
  }
  std::erase_if(keys, [&](const EntryKey& key) {
    return (!key.suite.empty() && key.suite != suite) || document_.entries.at(key).is_removed;
  });
  return {keys.begin(), keys.end()};
}

std::vector<EntryKey> EntryTable::keys_for(const Result& result) const {
  std::vector<EntryKey> keys = keys_for_case(result.suite, result.case_name);
  std::erase_if(keys, [&](const EntryKey& key) {
    return !key.variant_pattern.empty() &&
           (result.variant.empty() || !glob_matches(key.variant_pattern, result.variant));
  });
  std::ranges::stable_sort(keys, [&](const EntryKey& a, const EntryKey& b) {
    return precedence(a, result) > precedence(b, result);
  });
  return keys;
}

Entry EntryTable::entry_for(const Result& result) const {
  const std::vector<EntryKey> keys = keys_for(result);
  return keys.empty() ? Entry{.statuses = {Status::Pass}} : at(keys[0]);
}

void EntryTable::set(const EntryKey& key, const Entry& entry) {
  WrittenEntry& written = document_.entries[key];
  written.entry = entry;
  written.text.clear();
  written.is_removed = false;
}

bool names_exactly(const EntryKey& key, const Result& result) {
  return is_name(key.case_pattern, result.case_name) &&
         (key.variant_pattern.empty() || is_name(key.variant_pattern, result.variant));
}

}  // namespace conformance

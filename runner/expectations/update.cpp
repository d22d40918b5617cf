#include "runner/expectations/update.h"

#include <algorithm>
#include <map>
#include <set>

namespace conformance {
namespace {

using Results = std::vector<const Result*>;

// Updates the entries of one case name, whose results may span suites and variants.
class CaseUpdate {
 public:
  CaseUpdate(EntryTable& table, Results results) : table_(table), results_(std::move(results)) {
    // An entry for the empty variant covers the others too, so it is settled first.
    std::ranges::stable_sort(results_, {}, &Result::variant);
  }

  int64_t apply() {
    for (const Result* result : results_) record(*result);
    for (const EntryKey& key : overridden_) {
      if (!key.suite.empty() && governed_by(key).empty()) remove(key);
    }
    for (const EntryKey& key : std::set(touched_)) remove_if_needless(key);
    return static_cast<int64_t>(touched_.size());
  }

 private:
  void record(const Result& result) {
    const Entry old = table_.entry_for(result);
    if (result.status == Status::InvalidCase || !old.skip.empty() || accepts(old, result)) return;

    const std::vector<EntryKey> keys = table_.keys_for(result);
    const bool is_named = !keys.empty() && names_exactly(keys[0], result);
    const Entry entry = entry_recording(result, is_named ? old : Entry{});
    EntryKey key = exact_key_of(result);
    if (is_named && accepts_all(entry, governed_by(keys[0]))) {
      key = keys[0];
    } else if (is_named) {
      overridden_.insert(keys[0]);
    }
    if (std::ranges::count(keys, key) == 0) added_.insert(key);
    table_.set(key, entry);
    touched_.insert(key);
  }

  // An entry that says what would hold without it goes, unless it has a note on a failure.
  void remove_if_needless(const EntryKey& key) {
    const Results governed = governed_by(key);
    const Entry entry = table_.at(key);
    const bool has_note = !entry.reason.empty() || !entry.link.empty();
    if (governed.empty() || (has_note && entry.statuses != std::vector{Status::Pass})) return;
    for (const Result* result : governed) {
      const std::vector<EntryKey> keys = table_.keys_for(*result);
      const Entry next = keys.size() > 1 ? table_.at(keys[1]) : Entry{.statuses = {Status::Pass}};
      if (next.statuses != entry.statuses || next.diagnosis != entry.diagnosis || next.is_flaky ||
          entry.is_flaky || !accepts(next, *result)) {
        return;
      }
    }
    remove(key);
  }

  void remove(const EntryKey& key) {
    table_.remove(key);
    touched_.insert(key);
    if (added_.contains(key)) touched_.erase(key);
  }

  Results governed_by(const EntryKey& key) const {
    Results governed = results_;
    std::erase_if(governed, [&](const Result* result) {
      const std::vector<EntryKey> keys = table_.keys_for(*result);
      return keys.empty() || keys[0] != key;
    });
    return governed;
  }

  // A skipped or merely compiled result gives no ground to change what is said of it.
  static bool accepts_all(const Entry& entry, const Results& results) {
    return std::ranges::all_of(results, [&](const Result* result) {
      return results.size() == 1 || (result->status != Status::Skipped &&
                                     result->status != Status::Compiled && accepts(entry, *result));
    });
  }

  EntryTable& table_;
  Results results_;
  std::set<EntryKey> touched_;
  std::set<EntryKey> added_;
  std::set<EntryKey> overridden_;
};

}  // namespace

int64_t record_results(EntryTable& table, const Results& results) {
  std::map<std::string, Results> by_name;
  for (const Result* result : results) by_name[result->case_name].push_back(result);
  int64_t changes = 0;
  for (auto& [name, group] : by_name) changes += CaseUpdate(table, std::move(group)).apply();
  return changes;
}

}  // namespace conformance

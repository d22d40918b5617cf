#pragma once

#include <compare>
#include <string>
#include <vector>

#include "reports/results/extent.h"
#include "support/json/json_view.h"

namespace conformance {

// Which results an entry is about. An empty suite or variant stands for all.
struct EntryKey {
  std::string case_pattern;
  std::string suite;
  std::string variant_pattern;

  auto operator<=>(const EntryKey&) const = default;
};

// What an expectations file says of those results.
struct Entry {
  std::vector<Status> statuses;
  std::string diagnosis;
  std::optional<Extent> extent;     // of a mismatch
  bool is_declined_at_run = false;  // unsupported, but only after it has compiled
  bool is_flaky = false;
  std::string skip;
  std::string reason;
  std::string link;

  bool operator==(const Entry&) const = default;
};

EntryKey read_entry_key(const JsonView& view);
Entry read_entry(const JsonView& view);
std::string entry_to_json(const EntryKey& key, const Entry& entry);

// The key that matches this result and no other case.
EntryKey exact_key_of(const Result& result);

bool accepts(const Entry& entry, const Result& result);

// Empty unless `result` is a much worse mismatch than the entry records.
std::string worsening(const Entry& entry, const Result& result);

// `entry`, changed so that it accepts `result`.
Entry entry_recording(const Result& result, Entry entry = {});

std::string describe(const EntryKey& key);
std::string describe(const Entry& entry);

}  // namespace conformance

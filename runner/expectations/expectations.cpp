#include "runner/expectations/expectations.h"

#include <fcntl.h>
#include <sys/file.h>

#include <set>

#include "runner/expectations/update.h"
#include "support/open_file.h"

namespace conformance {
namespace {

EntryTable read_table(const fs::path& path, bool may_be_missing) {
  const bool is_missing = may_be_missing && !fs::exists(path);
  return EntryTable(is_missing ? ExpectationsDocument{} : read_expectations_document(path));
}

class ExpectationsFile : public Expectations {
 public:
  ExpectationsFile(const fs::path& path, bool may_be_missing)
      : path_(path), table_(read_table(path, may_be_missing)) {}

  std::optional<std::string> skip_reason(const CaseId& id) const override {
    const Entry entry = table_.entry_for({.suite = id.suite, .case_name = id.name});
    if (entry.skip.empty()) return std::nullopt;
    return describe(entry);
  }

  void judge(Result& result) const override {
    const Entry entry = table_.entry_for(result);
    result.unexpected = !accepts(entry, result);
    result.is_flaky = entry.is_flaky;
    const bool is_listed = !table_.keys_for(result).empty();
    result.expectation = is_listed || result.unexpected ? describe(entry) : "";
    if (const std::string worse = worsening(entry, result); !worse.empty())
      result.expectation += ", but it got much worse: " + worse;
  }

  Strings dead_entries(const CaseList& cases) const override {
    std::set<std::string> suites = {""};
    std::set<std::string> names_of_no_case;
    for (const auto& [key, written] : table_.document().entries) {
      names_of_no_case.insert(key.case_pattern);
    }
    std::set<EntryKey> alive;
    for (const CaseRef& ref : cases) {
      suites.insert(ref.suite);
      names_of_no_case.erase(ref.name);
      for (const EntryKey& key : table_.keys_for_case(ref.suite, ref.name)) alive.insert(key);
    }
    // Another run may have the suite. If this run has the case, the suite is more likely mistyped.
    const auto belongs_here = [&](const EntryKey& key) {
      return suites.contains(key.suite) || !names_of_no_case.contains(key.case_pattern);
    };
    Strings dead;
    for (const auto& [key, written] : table_.document().entries) {
      if (!written.is_removed && belongs_here(key) && !alive.contains(key)) {
        dead.push_back(describe(key));
      }
    }
    return dead;
  }

  int64_t update(const std::vector<const Result*>& results) override {
    const fs::path target = fs::weakly_canonical(fs::absolute(path_));  // a link stays a link
    // Lets shards that run side by side update one file. Where the file system has no locks, the
    // update goes ahead without.
    const OpenFile lock(target.parent_path(), O_RDONLY);
    flock(lock.fd(), LOCK_EX);
    // The file may have been edited while the cases ran.
    table_ = read_table(path_, true);
    const int64_t changes = record_results(table_, results);
    if (changes > 0 || !fs::exists(target)) {
      write_file_atomically(target, document_text(table_.document()));
    }
    return changes;
  }

 private:
  fs::path path_;
  EntryTable table_;
};

}  // namespace

std::unique_ptr<Expectations> load_expectations(const fs::path& path, bool may_be_missing) {
  return std::make_unique<ExpectationsFile>(path, may_be_missing);
}

}  // namespace conformance

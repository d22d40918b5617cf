#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "reports/results/report.h"
#include "suites/case_list.h"
#include "support/files.h"

namespace conformance {

struct CaseId {
  std::string suite;
  std::string name;
};

// What one backend is known to do. The const members are called from several threads.
class Expectations {
 public:
  virtual ~Expectations() = default;

  // Why a case must not be run at all.
  virtual std::optional<std::string> skip_reason(const CaseId& id) const = 0;
  // Whether a case is to be compiled but not run.
  virtual bool is_compile_only(const CaseId& /*id*/) const { return false; }

  // Sets `unexpected` and `expectation`. A skipped result is never unexpected.
  virtual void judge(Result& result) const = 0;

  // The entries that match none of `cases`, which holds every case of the suites of this run,
  // selected or not.
  virtual Strings dead_entries(const CaseList& cases) const = 0;

  // Makes these results the expected ones, in memory and in the file, and leaves the entries of
  // all other cases alone. Returns how many entries changed.
  virtual int64_t update(const std::vector<const Result*>& results) = 0;
};

// Throws UsageError. With `may_be_missing`, a file that does not exist is an empty one.
std::unique_ptr<Expectations> load_expectations(const fs::path& path, bool may_be_missing);

}  // namespace conformance

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/results/findings.h"

namespace conformance {

// All that the summaries of a report need of its results, gathered one result at a time and in any
// order of the cases, so that a run need not hold them.
struct Digest {
  // No summary lists more results one by one.
  static constexpr size_t kMostListed = 100;
  static constexpr size_t kMostNoisiest = 10;

  // The first kMostListed in a report's order, and how many there are.
  struct FirstResults {
    std::vector<Result> results;
    int64_t count = 0;

    void add(const Result& result);
  };

  struct Backend {
    std::map<Status, int64_t> counts;
    int64_t unexpected_count = 0;
    // The first result that is `unsupported` although no expectations file says so.
    std::optional<Result> unforeseen_decline;
    // The same for one that is `inconclusive` with nothing to hold it to.
    std::optional<Result> unforeseen_doubt;
    int64_t unchecked_count = 0;  // of those, foreseen or not
    std::map<std::pair<Status, Doubt>, int64_t> unjudged;
    // A case has a verdict if any of its variants has.
    int64_t case_count = 0;
    int64_t judged_case_count = 0;
    std::pair<std::string, std::string> latest_case;
    bool latest_case_is_judged = false;
  };

  Digest() = default;
  explicit Digest(const std::vector<Result>& results);

  void add(const Result& result);

  int64_t result_count = 0;
  std::map<std::string, Backend> backends;
  FirstResults unexpected;
  FirstResults unexpected_outside_findings;
  FindingTally all_findings;
  FindingTally unexpected_findings;
  // What fails no run, and is still worth knowing: narrow arithmetic in results that pass.
  FindingTally remarks;
  // Of the results that were held to the noise, those with the largest ratios, the largest first.
  std::vector<Result> noisiest;
  int64_t calibrated_count = 0;
};

}  // namespace conformance

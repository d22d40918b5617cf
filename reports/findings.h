#pragma once

// Results with one cause, read as one. docs/diagnoses.md gives the rules.

#include <functional>
#include <string>
#include <vector>

#include "reports/report.h"

namespace conformance {

// On a result whose errors are too large for its type, with no format to explain them.
inline constexpr std::string_view kWideSpreadFlag = "wide_error_spread";

struct Finding {
  struct Shared {
    StringMap attributes;
    Strings flags;
    std::string input_type;
  };
  struct Example {
    std::string suite;
    std::string case_name;
    std::string variant;
    std::string repro;
  };

  std::string backend;
  Status status = Status::Mismatch;
  Strings operators;
  std::string cause;
  std::vector<Diagnosis> diagnoses;  // of the smallest result, where all the others agree
  int64_t count = 0;
  int64_t unexpected_count = 0;
  std::vector<int64_t> opsets;
  Shared shared;
  Example smallest;
  std::vector<const Result*> results;  // the smallest first
};

// A failure, or a result with something to say of its arithmetic.
bool belongs_to_a_finding(const Result& result);

// The largest first. They point into `results`, and do not depend on its order.
std::vector<Finding> findings_of(const std::vector<Result>& results,
                                 const std::function<bool(const Result&)>& is_wanted = {});

// "400 x mismatch in AveragePool on ort: divisor_counts_overhang"
std::string describe(const Finding& finding);

// "[1, 2]"
std::string setting_text(const Setting& setting);

}  // namespace conformance

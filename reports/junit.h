#pragma once

#include <string>
#include <vector>

#include "reports/results/report.h"

namespace conformance {

struct JunitCase {
  enum class Outcome { Passed, Failed, Error, Skipped };

  std::string group;  // its <testsuite>
  std::string class_name;
  std::string name;
  double duration_ms = 0;
  Outcome outcome = Outcome::Passed;
  std::string type;
  std::string message;
  std::string details;
};

// An unexpected result fails. An expected one that is no pass shows as skipped, with its reason.
JunitCase junit_case(const Result& result);

std::string junit_xml(const std::vector<JunitCase>& cases);

// `problem`, if any, says why the run proves nothing. It becomes a case that fails.
std::string report_to_junit(const Report& report, const std::string& problem);

}  // namespace conformance

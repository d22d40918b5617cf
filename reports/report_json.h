#pragma once

#include <stdexcept>
#include <string>

#include "reports/results/digest.h"
#include "support/json/json_file.h"

namespace conformance {

struct BadReport : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// As report.json holds them.
std::string to_json(const Result& result);
std::string to_json(const BackendInfo& backend);
std::string to_json(const Environment& environment);

// One result a line, so that line tools and diffs work on it.
std::string report_to_json(const Report& report);

// The pieces of that text, for results that are not in `report` but only in `digest`.
std::string json_before_results(const Report& report, const Digest& digest);
std::string_view json_before_result(bool is_first);

inline constexpr std::string_view kJsonAfterResults = "\n  ]\n}\n";

// Writes FOLDER/report.json atomically and returns its path.
fs::path write_report(const Report& report, const fs::path& folder);

// `path`, or the report.json in it if it is a folder.
fs::path report_file(const fs::path& path);

// Throws FileError if writing a report into the folder `out` would replace `input`.
void require_apart(const fs::path& input, const fs::path& out);

// Takes the file or its folder. Throws BadReport or FileError, naming the file.
Report read_report(const fs::path& path);

}  // namespace conformance

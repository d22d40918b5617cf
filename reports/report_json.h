#pragma once

#include <stdexcept>
#include <string>

#include "reference/onnx_io/files.h"
#include "reports/report.h"

namespace conformance {

struct BadReport : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One result a line, so that line tools and diffs work on it.
std::string report_to_json(const Report& report);

// Writes FOLDER/report.json atomically and returns its path.
fs::path write_report(const Report& report, const fs::path& folder);

// `path`, or the report.json in it if it is a folder.
fs::path report_file(const fs::path& path);

// Throws FileError if writing a report into the folder `out` would replace `input`.
void require_apart(const fs::path& input, const fs::path& out);

// Takes the file or its folder. Throws BadReport or FileError, naming the file.
Report read_report(const fs::path& path);

}  // namespace conformance

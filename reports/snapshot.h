#pragma once

// A snapshot is the file in a mismatch's artifacts that holds its tensors for the HTML page.
// html/page/types.d.ts describes its fields.

#include <string>

#include "reference/core/tensor.h"
#include "reports/results/report.h"
#include "support/files.h"

namespace conformance {

std::string snapshot_file_name(const Result& result);

// Ties a snapshot to its result: a later run into the same folder replaces the artifacts.
std::string snapshot_fingerprint(const Result& result);

// Values are kept as text, since a browser's numbers cannot hold every int64. A float is the
// shortest text that reads back as itself, and a long string is cut.
std::string element_text(const Tensor& tensor, int64_t offset);
std::string element_text(const Scalar& value, DType dtype);

struct Snapshot {
  std::string json;
  std::string absence;  // without one, why
};

// Reads nothing outside `report_folder`.
Snapshot read_snapshot(const Result& result, const fs::path& report_folder);

}  // namespace conformance

#pragma once

// The tensors that a gate compares between two runs. Each is a TensorProto in the folder
// saved-outputs beside the report, named after its hash, so no later run can be taken for it.

#include <optional>
#include <set>

#include "reference/core/tensor.h"
#include "reports/results/report.h"
#include "support/files.h"

namespace conformance {

// It is no fault of the backend, so it ends the run.
struct CannotSave : FileError {
  using FileError::FileError;
};

// Returns the hash. Any thread may call it. Throws CannotSave.
std::string save_output(const Tensor& tensor, const fs::path& report_folder);

// Nothing if the file is missing or damaged.
std::optional<Tensor> load_output(const SavedOutput& output, const fs::path& report_folder);

void copy_output(const SavedOutput& output, const fs::path& from, const fs::path& to);

// Removes those of earlier runs.
void keep_only_outputs(const std::set<std::string>& hashes, const fs::path& report_folder);

}  // namespace conformance

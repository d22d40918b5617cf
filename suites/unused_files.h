#pragma once

// Files and folders that look like a case or its data, and that nothing reads.

#include <mutex>
#include <set>
#include <string>

#include "support/files.h"
#include "support/text.h"

namespace conformance {

// Any thread may add to it.
class UnusedFiles {
 public:
  // Each takes an entry that was passed over, and keeps it if it looks as if it was meant.
  void consider_outside_cases(const fs::path& path);
  void consider_in_case(const fs::path& path);
  void consider_in_data_set(const fs::path& path);

  // Sorted, and only the first few.
  Strings warnings() const;

 private:
  void add(const fs::path& path, std::string_view accepted);

  mutable std::mutex mutex_;
  std::set<std::string> messages_;
};

// Whether a file that is not read as a stored output was surely meant as one.
bool is_misnamed_output(const fs::path& path);

inline constexpr std::string_view kDataSetLayout =
    "a data set is a folder test_data_set_N with input_M and output_M, each .pb or .npy";

}  // namespace conformance

#pragma once

#include <string_view>

#include "support/files.h"

namespace conformance {

// Creates `folder` and writes in it, so that a full disk shows before the work and not after.
// Throws FileError, which ends with `remedy`.
void require_writable(const fs::path& folder, std::string_view remedy = "choose another --out");

// The same for the folder of an expectations file.
void require_updatable(const fs::path& file);

// Files that take their places in --out only once all are written. Until then the earlier ones
// stay whole, and a command that fails leaves nothing half done.
class OutputDraft {
 public:
  // Throws as require_writable does.
  explicit OutputDraft(fs::path out);
  OutputDraft(const OutputDraft&) = delete;
  OutputDraft& operator=(const OutputDraft&) = delete;
  ~OutputDraft();

  // Where to write what is to be `name` in --out.
  fs::path operator/(const fs::path& name) const { return folder_ / name; }

  void publish() const;

 private:
  fs::path out_;
  fs::path folder_;
};

}  // namespace conformance

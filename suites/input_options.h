#pragma once

#include <cstdint>
#include <optional>

#include "support/files.h"
#include "support/text.h"

namespace conformance {

// Where the inputs of a model file come from, in the syntax of the command line.
struct InputOptions {
  Strings archives;  // .npz files, each a data set
  Strings files;     // NAME=FILE, in every data set
  Strings lengths;   // NAME=N for a symbolic dimension, or NAME=2x3 for a whole input
  Strings ranges;    // NAME=LOW:HIGH
  std::optional<uint64_t> seed;

  bool operator==(const InputOptions&) const = default;
  bool empty() const { return *this == InputOptions{}; }
};

// `base` with the archives and seed of `overrides`, and its other settings name by name.
InputOptions overridden(InputOptions base, const InputOptions& overrides);

// As they would be typed in any folder.
Strings as_arguments(const InputOptions& options);

// The inverse, for one option. False if `option` is none of these.
bool take_argument(const std::string& option, const std::string& value, InputOptions& options);

// Passes each file through `move`, which gives an empty path for one that it does not find.
InputOptions with_files_moved(InputOptions options,
                              const std::function<fs::path(const fs::path&)>& move);

}  // namespace conformance

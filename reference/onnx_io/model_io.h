#pragma once

#include <string>
#include <string_view>

#include "reference/core/graph.h"
#include "support/files.h"

namespace conformance {

struct LoadedModel {
  Model model;
  // A ModelProto that needs no other file; empty if that would pass protobuf's 2 GiB.
  std::string bytes;
};

// Reads a binary model or, from a .onnxtxt file, ONNX's text syntax, and runs ONNX's checker.
// Throws InvalidModel or FileError, naming the file.
LoadedModel load_model(const fs::path& path);

// The same for a binary model in memory. External data is read from `folder`.
LoadedModel load_model_bytes(std::string bytes, const fs::path& folder = {});

// For a model that was checked before, such as the one a worker receives.
Model parse_model(std::string_view bytes);

}  // namespace conformance

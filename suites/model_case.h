#pragma once

// A case made of a model file, and of inputs that are given by name or drawn from a seed.

#include <string>

#include "suites/input_options.h"
#include "suites/loader.h"

namespace conformance {

struct ModelCase {
  Case test_case;
  Strings notes;  // on the inputs that were drawn
  Strings warnings;
};

// Throws UsageError if the inputs do not fit, and what load_case() does for a broken model.
ModelCase load_model_case(const fs::path& model, const InputOptions& options);

// After the file, or after the folder of a model.onnx.
std::string model_case_name(const fs::path& model);

}  // namespace conformance

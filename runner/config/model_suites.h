#pragma once

// The suites of a config that are a model file with its inputs.

#include <functional>
#include <string>

#include "suites/input_options.h"

namespace conformance {

class JsonView;

struct ModelSuite {
  std::string name;
  fs::path model;
  InputOptions inputs;
};

// `absolute` resolves a path of the config.
ModelSuite read_model_suite(const JsonView& json,
                            const std::function<std::string(const std::string&)>& absolute);

// Whether a resolved suite is a model file, or the name of a config's ModelSuite.
bool is_model_suite(const std::string& suite);

}  // namespace conformance

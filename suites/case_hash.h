#pragma once

#include <string>

#include "suites/loader.h"

namespace conformance {

// Of the model, the inputs and the stored outputs, whatever files they came from.
std::string case_sha256(const Case& test_case);

// "rtol=R,atol=A" if the case's data.json changes ONNX's tolerance; else empty.
std::string case_tolerance(const Case& test_case);

}  // namespace conformance

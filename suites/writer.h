#pragma once

#include "suites/loader.h"

namespace conformance {

// Writes FOLDER/model.onnx and FOLDER/test_data_set_N/{input,output}_M.pb, and data.json if the
// case's tolerances are not ONNX's. Outputs are written where a data set stores them.
void write_case(const Case& test_case, const fs::path& folder);

}  // namespace conformance

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "reference/core/graph.h"

namespace conformance {

inline constexpr std::string_view kTextExtension = ".onnxtxt";

// A model in ONNX's text syntax, then any number of blocks of named tensors in the same syntax:
//
//   test_data_set {
//     float[2] x = {-1, 2}
//     float[2] y = {0, 2}
//   }
struct TextCase {
  std::string model_bytes;
  std::vector<std::vector<Initializer>> data_sets;
};

// Throws InvalidModel with the line and column.
TextCase parse_text_case(std::string_view text);

}  // namespace conformance

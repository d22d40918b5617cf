#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reference/core/graph.h"

namespace conformance {

// One version of one operator, as ONNX defines it. onnx_io/schemas.h looks them up.
struct Schema {
  struct Parameter {
    std::string name;
    std::string type_name;  // "T": parameters that share it share their type
    bool is_optional = false;
    bool is_variadic = false;
    bool is_homogeneous = true;
    uint32_t tensor_types = 0;             // bit n allows DType n
    std::vector<std::string> other_types;  // sequences, optionals and maps
  };

  std::string domain;
  std::string op;
  int version = 0;
  bool is_deprecated = false;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<Attribute> defaults;
};

}  // namespace conformance

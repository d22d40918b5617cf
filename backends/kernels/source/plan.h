#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/kernels/source/kernel.h"
#include "reference/core/graph.h"

namespace conformance::kernels {

struct Buffer {
  std::string name;  // of the value in the model
  DType dtype;
  Shape shape;
  std::optional<Tensor> given;  // to be uploaded; without it, one launch writes every element
};

struct Launch {
  std::string op;
  std::string node;  // for messages
  // A generated kernel from its parameter list on, or a user's whole file with its macros.
  std::string source;
  std::string user_file;  // empty for a generated kernel
  int64_t threads = 0;
  std::vector<int> inputs;  // buffers; with the outputs, the kernel's arguments in order
  std::vector<int> outputs;
};

// What the host has worked out so far. Each launch comes after those whose outputs it reads.
struct Plan {
  std::vector<Buffer> buffers;
  std::vector<Launch> launches;

  // These throw Unsupported for an element type that no kernel takes.
  Operand add_buffer(const std::string& name, DType dtype, Shape shape);
  Operand add_given(const std::string& name, const Tensor& tensor);

  void add_launch(const Node& node, const Kernel& kernel);
};

}  // namespace conformance::kernels

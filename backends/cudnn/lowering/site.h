#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "backends/cudnn/lowering/program.h"
#include "reference/core/graph.h"
#include "reference/core/require.h"

namespace conformance::cudnn {

// One node while it is lowered: its inputs and attributes, and the program that it adds to.
class Site {
 public:
  Site(const Node& node, std::vector<std::optional<View>> inputs, Program& program)
      : node_(node), inputs_(std::move(inputs)), program_(program) {}

  const Node& node() const { return node_; }

  size_t input_count() const { return inputs_.size(); }
  bool has_input(size_t index) const { return index < inputs_.size() && inputs_[index]; }
  const View& any_input(size_t index) const;
  // One to compute with. Declines types and sizes that cuDNN does not take.
  const View& input(size_t index) const;
  // Axes or a shape: the input if there is one, else the attribute, else empty.
  Shape integers_from(size_t index, std::string_view attribute) const;
  bool wants_more_outputs() const;

  int64_t integer(std::string_view name, int64_t fallback = 0) const;
  double number(std::string_view name, double fallback = 0) const;
  Shape integers(std::string_view name) const;
  std::string text(std::string_view name, std::string_view fallback) const;

  View constant(Tensor tensor);
  View filled(DType dtype, const Shape& shape, double value);
  // Adds a step. Its output has the type of its first input unless another is given.
  View emit(Operation operation, std::vector<View> inputs, const Shape& shape,
            std::optional<DType> dtype = {});

 private:
  const Node& node_;
  std::vector<std::optional<View>> inputs_;
  Program& program_;
};

// From 0 to rank - 1; a negative axis counts from the back.
int64_t resolve_axis(int64_t axis, int64_t rank);

}  // namespace conformance::cudnn

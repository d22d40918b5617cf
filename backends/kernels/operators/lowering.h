#pragma once

#include <deque>
#include <functional>
#include <map>

#include "backends/kernels/source/plan.h"
#include "backends/kernels/source/types.h"
#include "reference/core/graph.h"
#include "reference/core/require.h"

namespace conformance::kernels {

using Integers = std::vector<int64_t>;
// Brings a tensor to the host, running the launches it depends on.
using Reader = std::function<Tensor(const Operand&)>;
// What an operator worked out from its attributes, by the name of its macro in users' kernels.
using Derived = std::map<std::string, Integers>;

// One node on its way to becoming kernels.
class Lowering {
 public:
  Lowering(const Node& node, std::vector<Operand> inputs, Plan& plan, const Reader& reader);

  const Node& node() const { return node_; }
  int version() const { return node_.version; }

  const std::vector<Operand>& inputs() const { return inputs_; }
  bool has_input(size_t index) const;
  const Operand& input(size_t index) const;
  // The values of an input that decides a shape or the form of the kernel, and of no other.
  Tensor read(size_t index) const;
  // What old versions take as an attribute and new ones as an input. Empty if neither is given.
  Integers integers_or_input(std::string_view name, size_t index) const;

  // Attributes. The getters throw if there is neither a value nor a default.
  bool has(std::string_view name) const { return node_.attribute(name) != nullptr; }
  const Attribute& attribute(std::string_view name) const;
  int64_t integer(std::string_view name) const { return attribute(name).integers.at(0); }
  double number(std::string_view name) const { return attribute(name).numbers.at(0); }
  int64_t integer_or(std::string_view name, int64_t fallback) const;
  Integers integers_or(std::string_view name, Integers fallback) const;
  std::string text_or(std::string_view name, const std::string& fallback) const;
  bool flag(std::string_view name) const { return integer_or(name, 0) != 0; }

  bool wants_output(size_t index) const;
  Operand output(size_t index, DType dtype, Shape shape);
  // An output that needs no kernel: an input under another shape, or a constant of the model.
  void output_view(size_t index, Operand operand);
  void output_constant(size_t index, const Tensor& tensor);
  // An attribute that a kernel reads like an input.
  Operand constant(const Tensor& tensor);

  Kernel& kernel(int64_t threads) { return kernels_.emplace_back(threads); }
  Derived derived;

  // Adds the kernels to the plan, and returns the outputs.
  std::vector<Operand> finish();

 private:
  const Node& node_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
  Plan& plan_;
  const Reader& reader_;
  std::deque<Kernel> kernels_;
};

// Counts a negative axis from the back.
int64_t resolve_axis(int64_t axis, int64_t rank);
// The same for a list without repeats. An empty one stands for all axes.
Integers resolve_axes(Integers axes, int64_t rank);

Shape broadcast(const Shape& a, const Shape& b);
void require_broadcasts_to(const Operand& operand, const Shape& shape);
void require_float(const Operand& operand);

// The type in which to add and multiply. Integers use u64, whose overflow wraps.
std::string sum_type(DType dtype);

// A tensor seen as rows that run along the axes [begin, end), for kernels with a thread per row.
struct Rows {
  Rows(const Shape& shape, int64_t begin, int64_t end);

  // The offset of an element of a row.
  std::string at(const Piece& position, const std::string& row = "i") const;

  int64_t length;
  int64_t stride;
  int64_t count;
};

}  // namespace conformance::kernels

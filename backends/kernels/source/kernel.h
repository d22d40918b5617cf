#pragma once

#include <string>
#include <vector>

#include "backends/kernels/source/code.h"
#include "reference/core/dtype.h"
#include "reference/core/shape.h"

namespace conformance::kernels {

// A tensor on the device. Several operands may view one buffer under different shapes.
struct Operand {
  DType dtype = DType::Undefined;
  Shape shape;
  int buffer = -1;  // -1 for an optional input or output that is left out

  bool exists() const { return buffer >= 0; }
  int64_t rank() const { return std::ssize(shape); }
  int64_t size() const { return element_count(shape); }
  Operand reshaped(Shape other) const;
};

// Writes one kernel. Its threads are numbered by `i`, and never communicate.
// An operand becomes a parameter when it is first read or written.
class Kernel {
 public:
  explicit Kernel(int64_t threads) : threads_(threads) {}

  template <typename... Pieces>
  void line(std::string_view pattern, const Pieces&... pieces) {
    add_line(code(pattern, pieces...));
  }
  // Starts a block, such as a loop. Blocks still open at the end are closed there.
  template <typename... Pieces>
  void open(std::string_view pattern, const Pieces&... pieces) {
    add_line(pattern.empty() ? "{" : code(pattern, pieces...) + " {");
    ++depth_;
  }
  void close(int64_t blocks = 1);
  void loop(const std::string& name, const Piece& count);
  // One loop for each axis.
  Indices loops(const std::string& prefix, const Shape& shape);
  // Declares the indices of the element at `offset`.
  Indices unravel(const Shape& shape, const std::string& prefix = "o",
                  const std::string& offset = "i");

  // In the value form (see types.h).
  std::string load(const Operand& operand, const Piece& offset);
  void store(const Operand& operand, const Piece& offset, const std::string& value);
  // In the stored form, which keeps every bit.
  std::string element(const Operand& operand, const Piece& offset);
  void set_element(const Operand& operand, const Piece& offset, const std::string& stored);

  int64_t threads() const { return threads_; }
  const std::vector<Operand>& inputs() const { return inputs_; }
  const std::vector<Operand>& outputs() const { return outputs_; }
  // From the parameter list on: the name is given when it is compiled.
  std::string definition() const;

 private:
  void add_line(const std::string& text);

  int64_t threads_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
  std::string body_;
  int depth_ = 1;
};

}  // namespace conformance::kernels

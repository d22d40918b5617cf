// Operators with several inputs that broadcast.

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

// Before opset 7 the second input of a binary operator could be lined up with any axis.
std::vector<Operand> aligned_inputs(const Lowering& node) {
  std::vector<Operand> inputs = node.inputs();
  if (!node.flag("broadcast") || !node.has("axis")) return inputs;
  Shape shape = inputs.at(1).shape;
  const int64_t trailing = inputs[0].rank() - resolve_axis(node.integer("axis"), inputs[0].rank());
  require(trailing >= std::ssize(shape), "the second input does not fit at that axis");
  shape.resize(trailing, 1);
  inputs[1] = inputs[1].reshaped(shape);
  return inputs;
}

// A kernel with a thread for each element of the broadcast output.
struct Elementwise {
  Elementwise(Lowering& node, DType result)
      : inputs(aligned_inputs(node)),
        output(node.output(0, result, common_shape())),
        kernel(node.kernel(output.size())) {}

  Shape common_shape() const {
    Shape shape;
    for (const Operand& input : inputs) shape = broadcast(shape, input.shape);
    return shape;
  }

  std::string element(size_t index) {
    const Operand& input = inputs.at(index);
    if (input.size() == 1) return kernel.element(input, 0);
    if (input.size() == output.size()) return kernel.element(input, "i");
    if (indices.empty()) indices = kernel.unravel(output.shape);
    return kernel.element(input, offset_in(input.shape, indices));
  }

  std::string value(size_t index) { return to_value(inputs.at(index).dtype, element(index)); }

  void declare_a_and_b() {
    kernel.line("const $0 a = $1;", value_type(inputs[0].dtype), value(0));
    kernel.line("const $0 b = $1;", value_type(inputs.at(1).dtype), value(1));
  }

  std::vector<Operand> inputs;
  Operand output;
  Kernel& kernel;
  Indices indices;
};

// Expressions in `a` and `b`. Integer ones avoid what C leaves undefined, which could trap.
struct Formula {
  std::string for_floats;
  std::string for_signed = for_floats;
  std::string for_unsigned = for_signed;

  const std::string& for_type(DType dtype) const {
    if (is_float(dtype)) return for_floats;
    return is_unsigned(dtype) ? for_unsigned : for_signed;
  }
};

// Folds the inputs from the left.
void fold(Lowering& node, const Formula& formula, const std::string& result = "a") {
  const DType dtype = node.input(0).dtype;
  Elementwise map(node, dtype);
  map.kernel.line("$0 a = $1, b;", value_type(dtype), map.value(0));
  for (size_t i = 1; i < map.inputs.size(); ++i) {
    map.kernel.line("b = $0;", map.value(i));
    map.kernel.line("a = $0;", formula.for_type(dtype));
  }
  map.kernel.store(map.output, "i", result);
}

std::function<void(Lowering&)> folding(const Formula& formula) {
  return [formula](Lowering& node) { fold(node, formula); };
}

std::function<void(Lowering&)> predicate(const char* expression) {
  return [expression](Lowering& node) {
    Elementwise map(node, DType::Bool);
    map.declare_a_and_b();
    map.kernel.store(map.output, "i", expression);
  };
}

void mean(Lowering& node) { fold(node, {"a + b"}, code("a / $0", node.inputs().size())); }

void mod(Lowering& node) {
  const bool truncates = node.flag("fmod");
  require(truncates || !is_float(node.input(0).dtype), "fmod must be 1 for floating types");
  const char* adjustment = truncates ? "" : " + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)";
  fold(node,
       {"fmod(a, b)", code("b == 0 || b == -1 ? 0 : a % b$0", adjustment), "b == 0 ? 0 : a % b"});
}

void bit_shift(Lowering& node) {
  const bool is_left = node.text_or("direction", "") == "LEFT";
  fold(node, {code("b >= 64 ? 0 : a $0 b", is_left ? "<<" : ">>")});
}

// Declares `power`, a to the whole number n. A negative n gives the truncated reciprocal.
void integer_power(Kernel& kernel) {
  kernel.line("u64 power = 1, factor = (u64)a;");
  kernel.open("for (u64 rest = (u64)n; rest != 0; rest >>= 1)");
  kernel.line("if ((rest & 1) != 0) power *= factor;");
  kernel.line("factor *= factor;");
  kernel.close();
  kernel.line("if (n < 0 && a != 1 && a != -1) power = 0;");
}

void power(Lowering& node) {
  const DType base = node.input(0).dtype;
  const DType exponent = node.input(1).dtype;
  Elementwise map(node, base);
  Kernel& kernel = map.kernel;
  map.declare_a_and_b();
  if (is_float(base) && is_float(exponent)) {
    const DType wider = exponent == DType::Float64 ? exponent : base;
    const std::string value = code("pow(($0)a, ($0)b)", value_type(wider));
    return kernel.set_element(map.output, "i", to_stored(base, wider, value));
  }
  if (is_float(base)) {
    // A large exponent loses its parity as a float.
    kernel.line("const $0 magnitude = pow(fabs(a), ($0)b);", value_type(base));
    return kernel.store(map.output, "i", "(b & 1) != 0 ? copysign(magnitude, a) : magnitude");
  }
  if (!is_float(exponent)) {
    kernel.line("const $0 n = b;", value_type(exponent));
    integer_power(kernel);
    return kernel.store(map.output, "i", "power");
  }
  // pow() may fall just short of a whole number, which truncation would turn into an error of 1.
  kernel.line("const i64 n = fabs(b) < 64 ? (i64)b : 0;");
  integer_power(kernel);
  kernel.store(map.output, "i", "n == b ? (i64)power : (i64)pow((double)a, (double)b)");
}

void where(Lowering& node) {
  Elementwise map(node, node.input(1).dtype);
  const std::string condition = map.element(0);
  const std::string if_true = map.element(1);
  map.kernel.set_element(map.output, "i", code("$0 ? $1 : $2", condition, if_true, map.element(2)));
}

}  // namespace

Operators elementwise_operators() {
  return {
      {"Add", 1, 14, folding({"a + b", "(u64)a + (u64)b"})},
      {"And", 1, 7, predicate("a && b")},
      {"BitShift", 11, 11, bit_shift},
      {"BitwiseAnd", 18, 18, folding({"a & b"})},
      {"BitwiseOr", 18, 18, folding({"a | b"})},
      {"BitwiseXor", 18, 18, folding({"a ^ b"})},
      {"Div", 1, 14,
       folding(
           {"a / b", "b == 0 ? 0 : b == -1 ? (i64)(0 - (u64)a) : a / b", "b == 0 ? 0 : a / b"})},
      {"Equal", 1, 19, predicate("a == b")},
      {"Greater", 1, 13, predicate("a > b")},
      {"GreaterOrEqual", 12, 16, predicate("a >= b")},
      {"Less", 1, 13, predicate("a < b")},
      {"LessOrEqual", 12, 16, predicate("a <= b")},
      {"Max", 1, 13, folding({"b > a || isnan(b) ? b : a", "b > a ? b : a"})},
      {"Mean", 1, 13, mean},
      {"Min", 1, 13, folding({"b < a || isnan(b) ? b : a", "b < a ? b : a"})},
      {"Mod", 10, 13, mod},
      {"Mul", 1, 14, folding({"a * b", "(u64)a * (u64)b"})},
      {"Or", 1, 7, predicate("a || b")},
      {"Pow", 1, 15, power},
      {"PRelu", 7, 16, folding({"a < 0 ? a * b : a", "a < 0 ? (u64)a * (u64)b : (u64)a"})},
      {"Sub", 1, 14, folding({"a - b", "(u64)a - (u64)b"})},
      {"Sum", 1, 13, folding({"a + b"})},
      {"Where", 9, 16, where},
      {"Xor", 1, 7, predicate("a != b")},
  };
}

}  // namespace conformance::kernels

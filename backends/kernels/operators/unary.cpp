#include <cfloat>
#include <numbers>

#include "backends/kernels/operators/operators.h"
#include "reference/core/schema.h"

namespace conformance::kernels {
namespace {

// Expressions in `x` and the operator's float attributes. An empty one declines those types.
struct UnaryFormula {
  const char* name;
  int first_version;
  int last_version;
  std::string_view for_floats;
  std::string_view for_integers;
};

constexpr UnaryFormula kFormulas[] = {
    {"Abs", 1, 13, "fabs(x)", "x < 0 ? 0 - (u64)x : (u64)x"},
    {"Acos", 7, 22, "acos(x)"},
    {"Acosh", 9, 22, "acosh(x)"},
    {"Asin", 7, 22, "asin(x)"},
    {"Asinh", 9, 22, "asinh(x)"},
    {"Atan", 7, 22, "atan(x)"},
    {"Atanh", 9, 22, "atanh(x)"},
    {"BitwiseNot", 18, 18, "", "~x"},
    {"Ceil", 1, 13, "ceil(x)"},
    {"Celu", 12, 12, "x > 0 ? x : alpha * expm1(x / alpha)"},
    {"Cos", 7, 22, "cos(x)"},
    {"Cosh", 9, 22, "cosh(x)"},
    {"Elu", 1, 22, "x < 0 ? alpha * expm1(x) : x"},
    {"Erf", 9, 13, "erf(x)"},
    {"Exp", 1, 13, "exp(x)"},
    {"Floor", 1, 13, "floor(x)"},
    {"HardSigmoid", 1, 22, "UNIT(alpha * x + beta)"},
    {"HardSwish", 14, 22, "x * UNIT(x / 6 + 0.5f)"},
    {"LeakyRelu", 1, 16, "x < 0 ? alpha * x : x"},
    {"Log", 1, 13, "log(x)"},
    {"Mish", 18, 22, "x * tanh(SOFTPLUS(x))"},
    {"Neg", 1, 13, "-x", "0 - (u64)x"},
    {"Not", 1, 1, "", "!x"},
    {"Reciprocal", 1, 13, "1 / x"},
    {"Relu", 1, 14, "x < 0 ? 0 : x", "x < 0 ? 0 : x"},
    {"Round", 11, 22, "rint(x)"},
    {"Selu", 1, 22, "gamma * (x > 0 ? x : alpha * expm1(x))"},
    {"Shrink", 9, 9, "x < -lambd ? x + bias : x > lambd ? x - bias : 0"},
    {"Sigmoid", 1, 13, "SIGMOID(x)"},
    {"Sign", 9, 13, "x > 0 ? 1 : x < 0 ? -1 : x", "x > 0 ? 1 : x < 0 ? -1 : 0"},
    {"Sin", 7, 22, "sin(x)"},
    {"Sinh", 9, 22, "sinh(x)"},
    {"Softplus", 1, 22, "SOFTPLUS(x)"},
    {"Softsign", 1, 22, "x / (1 + fabs(x))"},
    {"Sqrt", 1, 13, "sqrt(x)"},
    {"Swish", 24, 24, "x * SIGMOID(alpha * x)"},
    {"Tan", 7, 22, "tan(x)"},
    {"Tanh", 1, 13, "tanh(x)"},
    {"ThresholdedRelu", 10, 22, "x > alpha ? x : 0"},
};

// Stores an expression in `x` and the float attributes.
void map(Lowering& node, DType result, const std::string& expression) {
  const Operand& x = node.input(0);
  Kernel& kernel = node.kernel(x.size());
  const std::string type = value_type(x.dtype);
  for (const Attribute& attribute : node.node().schema->defaults) {
    if (attribute.numbers.empty()) continue;
    kernel.line("const $0 $1 = $2;", type, attribute.name,
                literal(x.dtype, node.number(attribute.name)));
  }
  kernel.line("const $0 x = $1;", type, kernel.load(x, "i"));
  kernel.store(node.output(0, result, x.shape), "i", expression);
}

void apply_formula(Lowering& node, const UnaryFormula& formula) {
  const DType dtype = node.input(0).dtype;
  const std::string expression(is_float(dtype) ? formula.for_floats : formula.for_integers);
  require<Unsupported>(!expression.empty(), "the kernel does not take {}", name_of(dtype));
  map(node, dtype, expression);
}

void gelu(Lowering& node) {
  const DType dtype = node.input(0).dtype;
  if (node.text_or("approximate", "none") == "none") {
    const std::string root_half = literal(dtype, std::numbers::sqrt2 / 2);
    return map(node, dtype, code("0.5f * x * erfc(-x * $0)", root_half));
  }
  // (1 + tanh(u)) / 2 is the sigmoid of 2u, which does not cancel where tanh(u) is near -1.
  map(node, dtype,
      code("x * SIGMOID($0 * (x + $1 * x * x * x))",
           literal(dtype, 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi),
           literal(dtype, 0.044715)));
}

void is_infinite(Lowering& node) {
  map(node, DType::Bool,
      code("isinf(x) && (x > 0 ? $0 : $1)", node.flag("detect_positive"),
           node.flag("detect_negative")));
}

void is_nan(Lowering& node) { map(node, DType::Bool, "isnan(x)"); }

// A bound that is left out is the end of the type's finite range.
void clip(Lowering& node) {
  const Operand& x = node.input(0);
  const FloatFormat* format = info(x.dtype).format;
  const double largest = format != nullptr ? format->largest() : DBL_MAX;
  Kernel& kernel = node.kernel(x.size());
  kernel.line("$0 x = $1;", value_type(x.dtype), kernel.load(x, "i"));
  const auto limit = [&](size_t input, std::string_view name, const char* beyond, double end) {
    if (node.has_input(input)) {
      require(node.input(input).size() == 1, "{} must be a scalar", name);
      kernel.line("if (x $0 $1) x = $1;", beyond, kernel.load(node.input(input), 0));
    } else if (is_float(x.dtype)) {
      kernel.line("if (x $0 $1) x = $1;", beyond,
                  literal(x.dtype, node.has(name) ? node.number(name) : end));
    }
  };
  limit(1, "min", "<", -largest);
  limit(2, "max", ">", largest);
  kernel.store(node.output(0, x.dtype, x.shape), "i", "x");
}

void dropout(Lowering& node) {
  const bool is_training = node.version() < 7 ? !node.flag("is_test")
                                              : node.has_input(2) && node.read(2).integer(0) != 0;
  require<Unsupported>(!is_training, "training mode needs random numbers");
  const Operand& x = node.input(0);
  node.output_view(0, x);
  if (node.version() < 10 || !node.wants_output(1)) return;
  node.kernel(x.size()).store(node.output(1, DType::Bool, x.shape), "i", "1");
}

}  // namespace

Operators unary_operators() {
  Operators operators = {{"Clip", 1, 13, clip},
                         {"Dropout", 1, 22, dropout},
                         {"Gelu", 20, 20, gelu},
                         {"IsInf", 10, 20, is_infinite},
                         {"IsNaN", 9, 20, is_nan}};
  for (const UnaryFormula& formula : kFormulas) {
    operators.push_back({formula.name, formula.first_version, formula.last_version,
                         [&formula](Lowering& node) { apply_formula(node, formula); }});
  }
  return operators;
}

}  // namespace conformance::kernels

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

Overflow overflow_into(const Lowering& node, DType to) {
  const bool is_float8 = is_float(to) && info(to).bits == 8;
  if (!is_float8 || !node.flag("saturate")) return Overflow::ToInfinityOrNan;
  // Before opset 24, Cast's table sends the infinities to NaN in the FNUZ formats.
  const bool is_fnuz = info(to).format->specials == FloatFormat::Specials::UnsignedZero;
  return is_fnuz && node.node().opset < 24 ? Overflow::SaturateIfFinite : Overflow::Saturate;
}

void cast_to(Lowering& node, DType to) {
  const Operand& x = node.input(0);
  if (to == x.dtype && info(to).bits != 8) return node.output_view(0, x);
  const Operand y = node.output(0, to, x.shape);
  Kernel& kernel = node.kernel(y.size());
  kernel.set_element(y, "i", to_stored(to, x.dtype, kernel.load(x, "i"), overflow_into(node, to)));
}

void cast(Lowering& node) { cast_to(node, dtype_from_onnx(node.integer("to"))); }

void cast_like(Lowering& node) { cast_to(node, node.input(1).dtype); }

void bit_cast(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand y = node.output(0, dtype_from_onnx(node.integer("to")), x.shape);
  require(element_size(x.dtype) == element_size(y.dtype), "the types differ in width");
  Kernel& kernel = node.kernel(y.size());
  std::string bits = kernel.element(x, "i");
  if (x.dtype == DType::Float32) bits = code("BITS_OF_FLOAT($0)", bits);
  if (x.dtype == DType::Float64) bits = code("BITS_OF_DOUBLE($0)", bits);
  if (y.dtype == DType::Float32) bits = code("FLOAT_OF_BITS($0)", bits);
  if (y.dtype == DType::Float64) bits = code("DOUBLE_OF_BITS($0)", bits);
  kernel.set_element(y, "i", code("($0)$1", stored_type(y.dtype), bits));
}

// Declares `scale` and `zero` for element i: per tensor, per axis or per block.
void declare_scale_and_zero(Lowering& node, Kernel& kernel, DType quantized) {
  const Operand& x = node.input(0);
  const Operand& scale = node.input(1);
  const int64_t block = node.integer_or("block_size", 0);
  std::string offset = "0";
  if (scale.size() != 1) {
    const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
    Indices indices = kernel.unravel(x.shape);
    Shape expected = {x.shape[axis]};
    offset = indices[axis];
    if (block > 0) {
      expected = x.shape;
      expected[axis] = (x.shape[axis] + block - 1) / block;
      indices[axis] = code("$0 / $1", indices[axis], block);
      offset = offset_in(expected, indices);
    }
    require(scale.shape == expected, "the scale must have shape {}", expected);
  }
  require(!node.has_input(2) || node.input(2).size() == scale.size(),
          "the zero point must have the shape of the scale");
  kernel.line("const float scale = $0;", kernel.load(scale, offset));
  kernel.line("const $0 zero = $1;", is_float(quantized) ? "float" : "i64",
              node.has_input(2) ? kernel.load(node.input(2), offset) : "0");
}

DType type_attribute(const Lowering& node, std::string_view name, DType fallback) {
  return node.flag(name) ? dtype_from_onnx(node.integer(name)) : fallback;
}

void quantize(Lowering& node) {
  const Operand& x = node.input(0);
  const DType to =
      node.has_input(2) ? node.input(2).dtype : type_attribute(node, "output_dtype", DType::UInt8);
  const DType precision = type_attribute(node, "precision", node.input(1).dtype);
  require<Unsupported>(value_type(precision) == "float", "the kernel does not divide in {}",
                       name_of(precision));
  const auto rounded = [&](DType from, const std::string& value) {
    return to_value(precision, to_stored(precision, from, value));
  };
  const Operand y = node.output(0, to, x.shape);
  Kernel& kernel = node.kernel(y.size());
  declare_scale_and_zero(node, kernel, to);
  kernel.line("const float exact = $0 / $1;", rounded(x.dtype, kernel.load(x, "i")),
              rounded(DType::Float32, "scale"));
  kernel.line("const float ratio = $0;", rounded(DType::Float32, "exact"));
  if (is_float(to)) {
    const std::string shifted = "zero == 0 ? ratio : ratio + zero";
    return kernel.set_element(y, "i", to_stored(to, to, shifted, overflow_into(node, to)));
  }
  kernel.store(y, "i",
               code("fmin(fmax(rint(ratio) + zero, (float)$0), (float)$1)", lowest_value(to),
                    highest_value(to)));
}

void dequantize(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand y =
      node.output(0, type_attribute(node, "output_dtype", node.input(1).dtype), x.shape);
  Kernel& kernel = node.kernel(y.size());
  declare_scale_and_zero(node, kernel, x.dtype);
  kernel.store(y, "i",
               code("(float)(($0)$1 - zero) * scale", is_float(x.dtype) ? "float" : "i64",
                    kernel.load(x, "i")));
}

}  // namespace

Operators cast_operators() {
  return {
      {"BitCast", 26, 26, bit_cast},        {"Cast", 6, 25, cast},
      {"CastLike", 15, 25, cast_like},      {"DequantizeLinear", 10, 25, dequantize},
      {"QuantizeLinear", 10, 25, quantize},
  };
}

}  // namespace conformance::kernels

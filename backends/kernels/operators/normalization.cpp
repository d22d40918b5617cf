#include <algorithm>

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

// A kernel that computes in `real`: double if any input is, else float.
struct Normalizer {
  Normalizer(Lowering& lowering, int64_t threads) : node(lowering), kernel(node.kernel(threads)) {
    if (std::ranges::count(node.inputs(), DType::Float64, &Operand::dtype) > 0) {
      real = DType::Float64;
    }
    kernel.line("typedef $0 real;", value_type(real));
  }

  std::string load(size_t input, const std::string& offset) {
    return "(real)" + kernel.load(node.input(input), offset);
  }
  std::string number(std::string_view name) const { return literal(real, node.number(name)); }
  void store(size_t output, DType dtype, const Shape& shape, const std::string& offset,
             const std::string& value) {
    kernel.set_element(node.output(output, dtype, shape), offset, to_stored(dtype, real, value));
  }

  // Declares `name`, the sum of a term over `j`.
  void sum(std::string_view name, int64_t count, const std::string& term) {
    kernel.line("real $0 = 0;", name);
    kernel.loop("j", count);
    kernel.line("$0 += $1;", name, term);
    kernel.close();
  }

  // Declares `mean`, `variance` and `deviation` of an element over `j`. The mean is taken first:
  // E[x^2] - E[x]^2 would cancel.
  void moments(int64_t count, const std::string& element, bool is_centred = true) {
    sum("total", is_centred ? count : 0, element);
    kernel.line("const real mean = total / (real)$0;", count);
    sum("squares", count, code("($0 - mean) * ($0 - mean)", element));
    kernel.line("const real variance = squares / (real)$0;", count);
    kernel.line("const real deviation = sqrt(variance + $0);", number("epsilon"));
  }

  Lowering& node;
  Kernel& kernel;
  DType real = DType::Float32;
};

int64_t channels_of(const Operand& x) { return x.rank() < 2 ? 1 : x.shape[1]; }

int64_t plane_size(const Operand& x) {
  return x.rank() < 2 ? 1 : element_count(x.shape, 2, x.rank());
}

void require_parameters(const Lowering& node, int64_t count) {
  for (size_t i = 1; i < node.inputs().size(); ++i) {
    require(node.input(i).size() == count, "input {} must have {}", i, counted(count, "element"));
  }
}

void batch_training(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t channels = channels_of(x);
  const int64_t count = x.shape.at(0) * plane_size(x);
  const std::string at =
      code("(j / $0 * $1 + i) * $0 + j % $0", std::max<int64_t>(plane_size(x), 1), channels);
  Normalizer norm(node, channels);
  norm.moments(count, norm.load(0, at));
  for (const size_t output : {1, 2}) {
    if (!node.wants_output(output)) continue;
    norm.store(output, node.input(3).dtype, {channels}, "i",
               code("$0 * $1 + $2 * (1 - $1)", norm.load(output + 2, "i"), norm.number("momentum"),
                    output == 1 ? "mean" : "variance"));
  }
  norm.kernel.loop("j", count);
  norm.store(0, x.dtype, x.shape, at,
             code("($0 - mean) / deviation * $1 + $2", norm.load(0, at), norm.load(1, "i"),
                  norm.load(2, "i")));
}

void batch_normalization(Lowering& node) {
  const Operand& x = node.input(0);
  require<Unsupported>(node.integer_or("spatial", 1) != 0, "the kernel needs spatial=1");
  require<Unsupported>(node.version() >= 7 || node.flag("is_test"), "the kernel needs is_test=1");
  require_parameters(node, channels_of(x));
  if (node.flag("training_mode")) return batch_training(node);
  Normalizer norm(node, x.size());
  norm.kernel.line("const i64 c = i / $0 % $1;", plane_size(x), channels_of(x));
  norm.store(0, x.dtype, x.shape, "i",
             code("($0 - $1) / sqrt($2 + $3) * $4 + $5", norm.load(0, "i"), norm.load(3, "c"),
                  norm.load(4, "c"), norm.number("epsilon"), norm.load(1, "c"), norm.load(2, "c")));
}

// InstanceNormalization is the case of one channel in each group.
void group_normalization(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t channels = channels_of(x);
  const int64_t groups = node.integer_or("num_groups", std::max<int64_t>(channels, 1));
  require(groups > 0 && channels % groups == 0, "num_groups must divide the channels");
  require_parameters(node, channels);
  const int64_t count = channels / groups * plane_size(x);
  const std::string at = code("i * $0 + j", count);
  Normalizer norm(node, count == 0 ? 0 : x.size() / count);
  norm.moments(count, norm.load(0, at));
  norm.kernel.loop("j", count);
  norm.kernel.line("const i64 c = ($0) / $1 % $2;", at, plane_size(x), channels);
  norm.store(0, x.dtype, x.shape, at,
             code("($0 - mean) / deviation * $1 + $2", norm.load(0, at), norm.load(1, "c"),
                  norm.load(2, "c")));
}

// RMSNormalization is the same with the mean taken as 0.
void layer_normalization(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  const Rows rows(x.shape, axis, x.rank());
  const DType stash = dtype_from_onnx(node.integer("stash_type"));
  Normalizer norm(node, rows.count);
  if (stash == DType::Float64) {
    require<Unsupported>(norm.real == stash, "the kernel stashes in double only for double inputs");
  }
  norm.moments(rows.length, norm.load(0, rows.at("j")), node.node().op == "LayerNormalization");
  Shape reduced = x.shape;
  std::fill(reduced.begin() + axis, reduced.end(), 1);
  if (node.wants_output(1)) norm.store(1, stash, reduced, "i", "mean");
  if (node.wants_output(2)) norm.store(2, stash, reduced, "i", "1 / deviation");

  norm.kernel.loop("j", rows.length);
  const Indices indices = norm.kernel.unravel(x.shape, "o", rows.at("j"));
  const auto parameter = [&](size_t input) {
    require_broadcasts_to(node.input(input), x.shape);
    return norm.load(input, offset_in(node.input(input).shape, indices));
  };
  std::string value =
      code("($0 - mean) / deviation * $1", norm.load(0, rows.at("j")), parameter(1));
  if (node.has_input(2)) value += " + " + parameter(2);
  norm.store(0, node.input(1).dtype, x.shape, rows.at("j"), value);
}

void lp_normalization(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  const int64_t p = node.integer("p");
  require(p == 1 || p == 2, "p must be 1 or 2");
  const Rows rows(x.shape, axis, axis + 1);
  Normalizer norm(node, rows.count);
  const std::string element = norm.load(0, rows.at("j"));
  norm.sum("norm", rows.length, code(p == 1 ? "fabs($0)" : "$0 * $0", element));
  if (p == 2) norm.kernel.line("norm = sqrt(norm);");
  norm.kernel.loop("j", rows.length);
  norm.store(0, x.dtype, x.shape, rows.at("j"), code("norm == 0 ? 0 : $0 / norm", element));
}

void local_response_normalization(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t size = node.integer("size");
  Normalizer norm(node, x.size());
  norm.kernel.line("const i64 first = i / $0 % $1 - $2;", plane_size(x), channels_of(x),
                   (size - 1) / 2);
  const std::string neighbour =
      norm.load(0, code("i + (j - $0) * $1", (size - 1) / 2, plane_size(x)));
  norm.sum("squares", size,
           code("first + j >= 0 && first + j < $0 ? $1 * $1 : 0", channels_of(x), neighbour));
  norm.store(0, x.dtype, x.shape, "i",
             code("$0 / pow($1 + $2 / $3 * squares, $4)", norm.load(0, "i"), norm.number("bias"),
                  norm.number("alpha"), size, norm.number("beta")));
}

}  // namespace

Operators normalization_operators() {
  return {
      {"BatchNormalization", 1, 15, batch_normalization},
      {"GroupNormalization", 21, 21, group_normalization},
      {"InstanceNormalization", 1, 22, group_normalization},
      {"LayerNormalization", 17, 17, layer_normalization},
      {"LpNormalization", 1, 22, lp_normalization},
      {"LRN", 1, 13, local_response_normalization},
      {"RMSNormalization", 23, 23, layer_normalization},
  };
}

}  // namespace conformance::kernels

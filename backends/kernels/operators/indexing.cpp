// Operators whose indices are data. The kernels read them; the host never does.

#include "backends/kernels/operators/operators.h"

namespace conformance::kernels {
namespace {

std::string load_index(Kernel& kernel, const Operand& indices, const std::string& offset,
                       int64_t length) {
  require(length > 0 || indices.size() == 0, "an empty axis cannot be indexed");
  return code("index_within($0, $1)", kernel.load(indices, offset), length);
}

void gather(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.input(1);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  Shape shape = x.shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.shape.begin(), indices.shape.end());
  const Operand y = node.output(0, x.dtype, shape);
  const int64_t outer = element_count(x.shape, 0, axis);
  const int64_t inner = element_count(x.shape, axis + 1, x.rank());
  Kernel& kernel = node.kernel(y.size());
  Indices source = kernel.unravel({outer, indices.size(), inner});
  source[1] = load_index(kernel, indices, source[1], x.shape[axis]);
  kernel.set_element(y, "i", kernel.element(x, offset_in({outer, x.shape[axis], inner}, source)));
}

// The axis of GatherElements or ScatterElements.
int64_t elements_axis(const Lowering& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.input(1);
  const int64_t axis = resolve_axis(node.integer("axis"), x.rank());
  require(indices.rank() == x.rank(), "the indices must have the rank of the data");
  for (int64_t other = 0; other < x.rank(); ++other) {
    require(other == axis || indices.shape[other] <= x.shape[other], "the indices are too large");
  }
  return axis;
}

void gather_elements(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t axis = elements_axis(node);
  const Operand y = node.output(0, x.dtype, node.input(1).shape);
  Kernel& kernel = node.kernel(y.size());
  Indices source = kernel.unravel(y.shape);
  source[axis] = load_index(kernel, node.input(1), "i", x.shape[axis]);
  kernel.set_element(y, "i", kernel.element(x, offset_in(x.shape, source)));
}

// The tuples along the last axis of the indices, each of which names a slice of the data.
struct Tuples {
  Tuples(const Lowering& node, int64_t batch_axes) : indices(node.input(1)) {
    const Operand& x = node.input(0);
    require(batch_axes >= 0 && batch_axes < indices.rank() &&
                batch_axes + indices.shape.back() <= x.rank(),
            "the indices do not suit the data");
    const int64_t end = batch_axes + indices.shape.back();
    addressed.assign(x.shape.begin() + batch_axes, x.shape.begin() + end);
    slice_size = element_count(x.shape, end, x.rank());
    gathered.assign(indices.shape.begin(), indices.shape.end() - 1);
    gathered.insert(gathered.end(), x.shape.begin() + end, x.shape.end());
  }

  std::string slice_named_by(Kernel& kernel, const std::string& tuple) const {
    Indices parts;
    for (const int64_t length : addressed) {
      const std::string offset = code("$0 * $1 + $2", tuple, addressed.size(), parts.size());
      parts.push_back(load_index(kernel, indices, offset, length));
    }
    return offset_in(addressed, parts);
  }

  Operand indices;
  Shape addressed;
  int64_t slice_size;
  Shape gathered;  // one slice for each tuple
};

void gather_nd(Lowering& node) {
  const Operand& x = node.input(0);
  const int64_t batch_axes = node.integer_or("batch_dims", 0);
  const Tuples tuples(node, batch_axes);
  const Shape& indices = tuples.indices.shape;
  require(element_count(indices, 0, batch_axes) == element_count(x.shape, 0, batch_axes),
          "the batch axes differ");
  const Operand y = node.output(0, x.dtype, tuples.gathered);
  Kernel& kernel = node.kernel(y.size());
  kernel.line("const i64 tuple = i / $0;", tuples.slice_size);
  kernel.line("const i64 slice = tuple / $0 * $1 + $2;",
              element_count(indices, batch_axes, std::ssize(indices) - 1),
              element_count(tuples.addressed), tuples.slice_named_by(kernel, "tuple"));
  kernel.set_element(y, "i", kernel.element(x, code("slice * $0 + i % $0", tuples.slice_size)));
}

// Scatters run backwards: each output element looks for its updates, in order, so that no two
// threads write one place. Applies the update at `offset` to `stored`.
void apply_update(Lowering& node, Kernel& kernel, const std::string& offset) {
  const Operand& updates = node.input(2);
  const DType dtype = updates.dtype;
  const std::string reduction = node.text_or("reduction", "none");
  if (reduction == "none") return kernel.line("stored = $0;", kernel.element(updates, offset));
  const std::map<std::string, std::string_view> formulas = {{"add", "($0)a + ($0)b"},
                                                            {"mul", "($0)a * ($0)b"},
                                                            {"max", "b > a || b != b ? b : a"},
                                                            {"min", "b < a || b != b ? b : a"}};
  require(formulas.contains(reduction), "unknown reduction {}", reduction);
  kernel.line("const $0 a = $1, b = $2;", value_type(dtype), to_value(dtype, "stored"),
              kernel.load(updates, offset));
  kernel.line("stored = $0;",
              to_stored(dtype, dtype, code(formulas.at(reduction), sum_type(dtype))));
}

Kernel& start_scatter(Lowering& node, const Shape& updates) {
  const Operand& x = node.input(0);
  require(node.input(2).shape == updates, "the updates must have shape {}", updates);
  Kernel& kernel = node.kernel(x.size());
  kernel.line("$0 stored = $1;", stored_type(x.dtype), kernel.element(x, "i"));
  return kernel;
}

void scatter_elements(Lowering& node) {
  const Operand& x = node.input(0);
  const Operand& indices = node.input(1);
  const int64_t axis = elements_axis(node);
  Kernel& kernel = start_scatter(node, indices.shape);
  const Indices own = kernel.unravel(x.shape);
  Indices update = own;
  update[axis] = "j";
  kernel.loop("j", indices.shape[axis]);
  for (int64_t other = 0; other < x.rank(); ++other) {
    if (other != axis) kernel.line("if ($0 >= $1) break;", own[other], indices.shape[other]);
  }
  const std::string offset = offset_in(indices.shape, update);
  kernel.open("if ($0 == $1)", load_index(kernel, indices, offset, x.shape[axis]), own[axis]);
  apply_update(node, kernel, offset);
  kernel.close(2);
  kernel.set_element(node.output(0, x.dtype, x.shape), "i", "stored");
}

void scatter_nd(Lowering& node) {
  const Operand& x = node.input(0);
  const Tuples tuples(node, 0);
  Kernel& kernel = start_scatter(node, tuples.gathered);
  kernel.loop("j", element_count(tuples.indices.shape, 0, tuples.indices.rank() - 1));
  kernel.open("if ($0 == i / $1)", tuples.slice_named_by(kernel, "j"), tuples.slice_size);
  apply_update(node, kernel, code("j * $0 + i % $0", tuples.slice_size));
  kernel.close(2);
  kernel.set_element(node.output(0, x.dtype, x.shape), "i", "stored");
}

void one_hot(Lowering& node) {
  const Operand& indices = node.input(0);
  const Operand& values = node.input(2);
  require(values.size() == 2, "values must hold the off and the on value");
  const int64_t axis = resolve_axis(node.integer("axis"), indices.rank() + 1);
  const auto depth = static_cast<int64_t>(node.read(1).number(0));
  Shape shape = indices.shape;
  shape.insert(shape.begin() + axis, depth);
  const Operand y = node.output(0, values.dtype, shape);
  Kernel& kernel = node.kernel(y.size());
  Indices own = kernel.unravel(shape);
  const std::string position = own[axis];
  own.erase(own.begin() + axis);
  kernel.line("const i64 index = (i64)$0;", kernel.load(indices, offset_in(indices.shape, own)));
  std::string is_on = code("index == $0", position);
  if (node.version() >= 11 && !is_unsigned(indices.dtype)) {
    is_on += code(" || index == $0 - $1", position, depth);
  }
  kernel.set_element(y, "i", kernel.element(values, is_on + " ? 1 : 0"));
}

}  // namespace

Operators indexing_operators() {
  return {
      {"Gather", 1, 13, gather},
      {"GatherElements", 11, 13, gather_elements},
      {"GatherND", 11, 13, gather_nd},
      {"OneHot", 9, 11, one_hot},
      {"Scatter", 9, 11, scatter_elements},
      {"ScatterElements", 11, 18, scatter_elements},
      {"ScatterND", 11, 18, scatter_nd},
  };
}

}  // namespace conformance::kernels

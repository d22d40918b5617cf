#include <algorithm>
#include <utility>

#include "fuzz/packed_case.h"
#include "fuzz/targets.h"
#include "reference/onnx_io/model_writer.h"
#include "reference/onnx_io/npy.h"
#include "reference/onnx_io/text_format.h"
#include "reference/onnx_io/value_io.h"
#include "reference/ops/image/codecs.h"
#include "suites/generated.h"

namespace conformance::fuzz {
namespace {

bool are_same(const Tensor& a, const Tensor& b) {
  return a.dtype() == b.dtype() && a.shape() == b.shape() &&
         std::ranges::equal(a.bytes(), b.bytes());
}

void read_npy(std::string_view input) {
  for (const DType declared : {DType::Undefined, DType::BFloat16, DType::Int4}) {
    Tensor tensor;
    if (!accepts([&] { tensor = parse_npy(input, declared); })) continue;
    std::string written;
    if (!accepts([&] { written = serialize_npy(tensor); })) continue;
    const Tensor again = parse_npy(written, tensor.dtype());
    expect(are_same(again, tensor), "a written .npy file reads back the same");
  }
}

void read_value(std::string_view input) {
  const Type tensor = Type::of_tensor(DType::Float32);
  const Type sequence = Type::container(ValueKind::Sequence, tensor);
  for (const Type& declared :
       {Type{}, tensor, sequence, Type::container(ValueKind::Optional, sequence),
        Type::container(ValueKind::Map, tensor, DType::Int64)}) {
    accepts([&] { serialize_value(parse_value(std::string(input), declared)); });
  }
}

void read_model(std::string_view input) {
  accepts([&] { serialize_model(load_model_bytes(std::string(input)).model); });
}

void read_text_case(std::string_view input) {
  accepts([&] { read_model(parse_text_case(input).model_bytes); });
}

// The other formats are read by libraries.
void read_image(std::string_view input) {
  const FileBytes file(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  accepts([&] {
    try {
      if (input.starts_with("BM")) decode_bmp(file);
      if (input.starts_with("P")) decode_pnm(file);
    } catch (const CorruptImage& error) {
      fail("{}", error.what());
    }
  });
}

// Each term of the equation gets an operand of a rank that fits it.
void run_einsum(std::string_view equation) {
  Node node{.op = "Einsum",
            .outputs = {"y"},
            .attributes = {{.name = "equation", .strings = {std::string(equation)}}}};
  Graph graph{.outputs = {{"y", Type::of_tensor(DType::Float32)}}};
  accepts([&] {
    Shape shape;
    for (const char c : fmt::format("{},", equation.substr(0, equation.find('-')))) {
      if (c != ',' && c != ' ') shape.push_back(c % 3 + 1);
      if (c != ',') continue;
      node.inputs.push_back(fmt::format("x{}", node.inputs.size()));
      graph.initializers.push_back(
          {node.inputs.back(), TensorBuilder(DType::Float32, std::exchange(shape, {})).finish()});
    }
    graph.nodes = {node};
    run_case(case_from_graph(graph, 12, {}));
  });
}

}  // namespace

std::vector<Target> data_targets() {
  return {{"npy", read_npy},     {"value", read_value},
          {"model", read_model}, {"text_case", read_text_case},
          {"image", read_image}, {"einsum", run_einsum}};
}

}  // namespace conformance::fuzz

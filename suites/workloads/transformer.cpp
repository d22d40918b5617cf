#include <cmath>

#include "suites/workloads/workload.h"
#include "support/text.h"

namespace conformance {
namespace {

struct Product {
  int64_t m;
  int64_t n;
  int64_t k;

  std::string label() const { return fmt::format("m{}_n{}_k{}", m, n, k); }
};

// Libraries pack a constant operand ahead of time, with other code than for an input.
Workload matmul(const Product& p, bool has_constant_weights) {
  Workload workload{
      .name = fmt::format("matmul_{}{}", p.label(), has_constant_weights ? "_weights" : ""),
      .inputs = {{"a", {p.m, p.k}}},
      .outputs = {{"y", {p.m, p.n}}},
      .nodes = "y = MatMul (a, b)"};
  (has_constant_weights ? workload.weights : workload.inputs).push_back({"b", {p.k, p.n}});
  return workload;
}

Workload gemm(const Product& p, bool transposes_a, bool transposes_b) {
  return {.name = fmt::format("gemm_{}{}{}", transposes_a ? "t" : "n", transposes_b ? "t_" : "n_",
                              p.label()),
          .inputs = {{"a", transposes_a ? Shape{p.k, p.m} : Shape{p.m, p.k}}},
          .weights = {{"b", transposes_b ? Shape{p.n, p.k} : Shape{p.k, p.n}}, {"c", {p.n}}},
          .outputs = {{"y", {p.m, p.n}}},
          .nodes = fmt::format("y = Gemm <transA = {}, transB = {}> (a, b, c)",
                               transposes_a ? 1 : 0, transposes_b ? 1 : 0)};
}

Workload batched_matmul(int64_t heads, const Product& p) {
  return {.name = fmt::format("matmul_batch{}_{}", heads, p.label()),
          .inputs = {{"a", {1, heads, p.m, p.k}}, {"b", {1, heads, p.k, p.n}}},
          .outputs = {{"y", {1, heads, p.m, p.n}}},
          .nodes = "y = MatMul (a, b)"};
}

struct Heads {
  int64_t count;
  int64_t queries;
  int64_t keys;
  int64_t size;
  int64_t shared_by = 1;  // query heads for each head of keys and values
  bool is_causal = false;
};

// Queries and keys are wide enough for the softmax to prefer some keys.
Workload attention_frame(std::string_view kind, const Heads& h) {
  const Shape cached = {1, h.count / h.shared_by, h.keys, h.size};
  return {
      .name = fmt::format("{}{}{}_h{}_q{}_kv{}_d{}", kind, h.is_causal ? "_causal" : "",
                          h.shared_by > 1 ? "_grouped" : "", h.count, h.queries, h.keys, h.size),
      .inputs = {{"q", {1, h.count, h.queries, h.size}, -2, 2},
                 {"k", cached, -2, 2},
                 {"v", cached}},
      .outputs = {{"y", {1, h.count, h.queries, h.size}}}};
}

Workload attention(const Heads& heads) {
  Workload workload = attention_frame("attention", heads);
  workload.opset = 23;
  workload.nodes = fmt::format("y = Attention <is_causal = {}> (q, k, v)", heads.is_causal ? 1 : 0);
  return workload;
}

Workload written_out_attention(const Heads& heads) {
  Workload workload = attention_frame("attention_written_out", heads);
  workload.constants =
      fmt::format("float root = {{{}}}", number_text(std::sqrt(static_cast<float>(heads.size))));
  workload.nodes = R"(
    k_transposed = Transpose <perm = [0, 1, 3, 2]> (k)
    products = MatMul (q, k_transposed)
    scores = Div (products, root)
    shares = Softmax <axis = -1> (scores)
    y = MatMul (shares, v))";
  return workload;
}

// The first half of a feed-forward block, with its GELU written out as exporters do.
Workload feed_forward(int64_t tokens, int64_t width) {
  return {.name = fmt::format("feed_forward_t{}_d{}", tokens, width),
          .inputs = {{"x", {1, tokens, width}}},
          .weights = {{"gain", {width}, 0.5, 1.5},
                      {"shift", {width}, -0.1, 0.1},
                      {.name = "w", .shape = {width, 4 * width}, .fan_in = width},
                      {"b", {4 * width}, -0.1, 0.1}},
          .outputs = {{"y", {1, tokens, 4 * width}}},
          .constants = "float root_two = {1.4142135}, float one = {1}, float half = {0.5}",
          .nodes = R"(
    normal = LayerNormalization (x, gain, shift)
    product = MatMul (normal, w)
    wide = Add (product, b)
    scaled = Div (wide, root_two)
    erf = Erf (scaled)
    gate = Add (erf, one)
    gated = Mul (wide, gate)
    y = Mul (gated, half))"};
}

void add_products(Workloads& all) {
  // One dimension at a time crosses the edge of a tile, while the others stay small and odd.
  for (const int64_t edge : {64, 128, 256, 1024, 4096}) {
    for (const int64_t length : {edge - 1, edge, edge + 1}) {
      all.push_back(matmul({length, 33, 47}, false));
      all.push_back(matmul({33, length, 47}, true));
      all.push_back(matmul({33, 47, length}, length % 2 == 1));
    }
  }
  // Then two at a time, and the layers of BERT and of a decoder that makes one token.
  for (const Product& product :
       {Product{1025, 1023, 17}, Product{4097, 9, 1025}, Product{3, 4097, 1025},
        Product{1, 4096, 1024}, Product{129, 768, 768}, Product{127, 3072, 768},
        Product{128, 768, 3072}}) {
    all.push_back(matmul(product, true));
  }
  for (const Product& product :
       {Product{257, 129, 255}, Product{7, 1025, 513}, Product{65, 31, 4097}}) {
    for (const int flags : {0, 1, 2, 3}) all.push_back(gemm(product, flags >= 2, flags % 2 == 1));
  }
  all.push_back(batched_matmul(12, {129, 129, 64}));
  all.push_back(batched_matmul(12, {127, 64, 127}));
}

}  // namespace

void add_transformer_workloads(Workloads& all) {
  add_products(all);
  for (const Heads& heads :
       {Heads{12, 127, 127, 64}, Heads{12, 128, 128, 64}, Heads{2, 513, 513, 64},
        Heads{2, 33, 1025, 80}, Heads{4, 1, 4097, 128}}) {
    all.push_back(attention(heads));
    all.push_back(written_out_attention(heads));
  }
  all.push_back(attention({12, 129, 129, 64, 1, true}));
  all.push_back(attention({8, 257, 257, 64, 4, true}));
  all.push_back(feed_forward(65, 768));
}

}  // namespace conformance

#include "runner/compare/work.h"

#include <algorithm>
#include <cmath>

#include "reference/ops/traits.h"

namespace conformance {
namespace {

constexpr int64_t kOperationsPerNode = 200;

int64_t elements_in(const Values& values) {
  int64_t count = 0;
  for (const Value& value : values) {
    if (value.is_tensor()) {
      count += value.tensor().size();
    } else if (!value.is_none()) {
      count += elements_in(value.items());
    }
  }
  return count;
}

int64_t terms_per_element(const Call& call, int64_t read, int64_t written) {
  const std::string& op = call.node().op;
  if (call.node().function) return 1;
  if (op.starts_with("MatMul")) return call.tracked(0).dim(-1);
  if (op == "Gemm") return call.tracked(0).dim(call.flag("transA") ? 0 : 1);
  if (op.starts_with("Conv")) {
    const Tensor& weights = call.tracked(1);
    return weights.size() / std::max<int64_t>(weights.dim(op == "ConvTranspose" ? 1 : 0), 1);
  }
  if (op.ends_with("Pool") && call.has("kernel_shape")) {
    return element_count(call.integers("kernel_shape"));
  }
  for (const std::string_view part : {"Attention", "DFT", "Det", "Einsum", "GRU", "LSTM", "RNN",
                                      "STFT", "QLinear", "DeformConv"}) {
    if (op.find(part) != std::string::npos) return std::lround(std::sqrt(read));
  }
  const bool reduces = op.starts_with("Reduce") || op.starts_with("Global");
  return reduces ? read / written : 1;
}

}  // namespace

void Work::note(const Call& call, const Values& outputs) {
  const int64_t read = elements_in(call.values());
  const int64_t written = elements_in(outputs);
  const int64_t terms = written > 0 ? terms_per_element(call, read, written) : 1;
  operations += kOperationsPerNode + read + written * terms;
  longest_sum = std::max(longest_sum, terms);

  ++nodes;
  for (const Values* values : {&call.values(), &outputs}) {
    for (const Value& value : *values) {
      if (value.is_tensor()) types.insert(value.tensor().dtype());
    }
  }
  const OperatorTraits traits = traits_of(call);
  has_steps = has_steps || traits.steps != Steps::None;
  if (traits.terms > 1 && info(call.tracked(0).dtype()).bits == 16) {
    narrow_sums = call.tracked(0).dtype();
  }
}

}  // namespace conformance

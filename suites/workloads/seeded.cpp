#include "suites/workloads/seeded.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace conformance {

SeededTensors::SeededTensors(uint64_t seed, std::string_view label) : state_(seed) {
  for (const char letter : label) {
    state_ = (state_ ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
}

// The top bits of Knuth's 64-bit linear congruential generator, which are its good ones.
double SeededTensors::fraction() {
  state_ = state_ * 6364136223846793005 + 1442695040888963407;
  return static_cast<double>(state_ >> 32) * 0x1p-32;
}

Tensor SeededTensors::uniform(DType dtype, const Shape& shape, double low, double high) {
  TensorBuilder tensor(dtype, shape);
  const bool is_whole = !is_float(dtype);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double value = low + (high - low) * fraction();
    tensor.set(i, is_whole ? std::floor(value) : round_to(dtype, value));
  }
  return std::move(tensor).finish().without_errors();
}

Tensor SeededTensors::concentrated_weights(const Shape& shape, int64_t fan_in) {
  const auto terms = static_cast<double>(fan_in);
  const double large_count = std::min(8.0, terms);
  const double large = std::sqrt(6 / large_count);  // keeps the signal's size through a Relu
  TensorBuilder tensor(DType::Float32, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double limit = fraction() * terms < large_count ? large : 1 / terms;
    tensor.set(i, round_to(DType::Float32, limit * (2 * fraction() - 1)));
  }
  return std::move(tensor).finish().without_errors();
}

}  // namespace conformance

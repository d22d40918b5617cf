#include "runner/noise/perturbation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "reference/core/split_mix.h"

namespace conformance {
namespace {

// The gap between the neighbouring values of a format.
class Spacing {
 public:
  explicit Spacing(const FloatFormat* format)
      : epsilon_(std::ldexp(1.0, format != nullptr ? -format->mantissa_bits : -52)),
        smallest_normal_(std::ldexp(1.0, format != nullptr ? 1 - format->bias : -1022)) {}

  double at(double value) const {
    constexpr uint64_t kExponentBits = uint64_t{0x7FF} << 52;
    const auto power = std::bit_cast<double>(std::bit_cast<uint64_t>(value) & kExponentBits);
    return std::max(power, smallest_normal_) * epsilon_;
  }

 private:
  double epsilon_;
  double smallest_normal_;
};

// In [-1, 1).
double even_draw(uint64_t bits) { return static_cast<int32_t>(bits) * 0x1p-31; }

double within_range(DType dtype, double value) {
  return std::clamp(value, static_cast<double>(lowest_integer(dtype)),
                    static_cast<double>(highest_integer(dtype)));
}

}  // namespace

uint64_t mixed(uint64_t seed, uint64_t value) { return split_mix(seed, value); }

Tensor perturbed(const Call& call, const Tensor& floats, const Perturbation& how, uint64_t seed) {
  const DType dtype = floats.dtype();
  const NarrowFormat* storage =
      how.storage != nullptr && how.storage->stands_in_for == dtype ? how.storage : nullptr;
  const std::span<const double> bounds = floats.errors();
  if (storage == nullptr && bounds.empty() && how.relative + how.absolute == 0) return floats;

  const FloatFormat* format = storage != nullptr ? &storage->layout : info(dtype).format;
  const Spacing spacing(format);
  const double largest = format != nullptr ? format->largest() : largest_finite(Precision::Float64);
  const auto moved = [&, how](double value, int64_t offset) {
    if (!std::isfinite(value)) return value;
    const double bound = bounds.empty() ? 0 : bounds[offset];
    const double amplitude = how.relative * std::abs(value) + how.absolute + how.of_bound * bound;
    if (amplitude > 0 && amplitude < kUnbounded) {
      const uint64_t bits =
          mixed(seed, how.parts_equal_values ? offset : std::bit_cast<uint64_t>(value));
      // The second draw makes the rounding stochastic, so that no small error is lost in it.
      value += amplitude * even_draw(bits) + spacing.at(value) / 2 * even_draw(bits >> 32);
    }
    value = std::clamp(value, -largest, largest);
    return storage != nullptr ? storage->round(value, how.truncates) : value;
  };

  TensorBuilder result(dtype, floats.shape());
  const std::byte* from = floats.bytes().data();
  std::byte* to = result.bytes().data();
  call.parallel_for(floats.size(), 8, [&, from, to](int64_t begin, int64_t end) {
    if (dtype != DType::Float32) {
      for (int64_t i = begin; i < end; ++i) result.set(i, moved(floats.number(i), i));
      return;
    }
    for (int64_t i = begin; i < end; ++i) {
      float value = 0;
      std::memcpy(&value, from + i * sizeof value, sizeof value);
      value = static_cast<float>(moved(value, i));
      std::memcpy(to + i * sizeof value, &value, sizeof value);
    }
  });
  return std::move(result).finish();
}

Tensor with_ties_tipped(const Tensor& integers, uint64_t seed) {
  TensorBuilder result(integers);
  for (int64_t i = 0; i < integers.size(); ++i) {
    const double bound = integers.error(i);
    const uint64_t bits = mixed(seed, i);
    if (!(bound > 0 && bound < kUnbounded) || (bits & 1) == 0) continue;
    const double step = (bits & 2) == 0 ? bound : -bound;
    result.set(i, within_range(integers.dtype(), integers.number(i) + step));
  }
  return std::move(result).finish();
}

Tensor magnified(const Tensor& x, const Tensor& centre, double factor, double most) {
  long double squares = 0;
  for (int64_t i = 0; i < x.size(); ++i) {
    const long double value = x.number(i);
    if (std::isfinite(value)) squares += value * value;
  }
  const auto rms = static_cast<double>(std::sqrt(squares / std::max<int64_t>(x.size(), 1)));
  TensorBuilder result(x);
  for (int64_t i = 0; i < x.size(); ++i) {
    const double value = x.number(i);
    const double addend = (factor - 1) * (value - centre.number(i));
    if (addend == 0 || !std::isfinite(addend)) continue;
    const double limit = most * std::max(std::abs(value), rms);
    const double further = value + std::clamp(addend, -limit, limit);
    result.set(i, is_float(x.dtype()) ? further : within_range(x.dtype(), further));
  }
  return std::move(result).finish();
}

}  // namespace conformance

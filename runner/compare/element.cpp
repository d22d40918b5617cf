#include "runner/compare/element.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "reference/core/errors.h"

namespace conformance {
namespace {

using Rule = ToleranceRule::Kind;

constexpr double kXlaTolerance = 0.1;

// NaN equals only NaN, and an infinity only itself.
double distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::abs(a - b) : kUnbounded;
}

uint64_t integer_distance(const Tensor& a, const Tensor& b, int64_t offset) {
  const uint64_t bias = is_signed(a.dtype()) ? uint64_t{1} << 63 : 0;
  const uint64_t left = static_cast<uint64_t>(a.integer(offset)) + bias;
  const uint64_t right = static_cast<uint64_t>(b.integer(offset)) + bias;
  return std::max(left, right) - std::min(left, right);
}

// Floats of one sign are ordered as their bits are.
uint64_t ulp_distance(uint64_t left, uint64_t right, uint64_t sign) {
  if (((left ^ right) & sign) != 0) return (left & ~sign) + (right & ~sign);
  return std::max(left, right) - std::min(left, right);
}

// The relative gap between neighbouring values of a type.
double epsilon(DType dtype) {
  const FloatFormat* format = info(dtype).format;
  return std::ldexp(1.0, format != nullptr ? -format->mantissa_bits : -52);
}

}  // namespace

ElementJudge::ElementJudge(const Tensor& actual, const Standard& standard)
    : standard_(standard),
      actual_(actual),
      expected_(standard.expected),
      dtype_(actual.dtype()),
      holds_floats_(is_float(dtype_)),
      rule_(standard.rule.kind) {
  if (rule_ == Rule::Auto && !standard.is_stored) rule_ = Rule::Bound;
  for (const Tensor* other :
       {&standard.expected, standard.reference ? &*standard.reference : &actual}) {
    require<std::logic_error>(other->dtype() == dtype_ && other->size() == actual.size(),
                              "cannot compare ", describe(actual), " with ", describe(*other));
  }
  if (standard.reference) reference_.emplace(*standard.reference);
  if (!holds_floats_) return;
  if (dtype_ != DType::Float8E8M0) sign_bit_ = uint64_t{1} << (info(dtype_).bits - 1);
  epsilon_ = epsilon(dtype_);
}

double ElementJudge::distance_at(const NumberReader& a, const NumberReader& b,
                                 int64_t offset) const {
  if (holds_floats_) return distance(a.number(offset), b.number(offset));
  if (dtype_ != DType::String) {
    return static_cast<double>(integer_distance(a.tensor(), b.tensor(), offset));
  }
  return a.tensor().string(offset) == b.tensor().string(offset) ? 0 : kUnbounded;
}

ElementError ElementJudge::error(int64_t offset) const {
  const double absolute = distance_at(actual_, expected_, offset);
  if (absolute == 0) return {};
  if (std::isinf(absolute)) return {kUnbounded, kUnbounded};
  return {
      absolute, absolute / std::abs(expected_.number(offset)),
      holds_floats_ ? ulp_distance(actual_.bits(offset), expected_.bits(offset), sign_bit_) : 0};
}

Verdict ElementJudge::verdict(int64_t offset, const ElementError& error) const {
  const double bound = reference_ ? reference_->error(offset) : 0;
  if (std::isnan(bound)) return Verdict::Undefined;
  if (error.absolute == 0) return Verdict::Pass;
  if (reference_ && reference_->tensor().is_random()) {
    if (std::isfinite(bound)) {
      return is_within_bound(actual_, offset) ? Verdict::Pass : Verdict::Mismatch;
    }
    // With no support to hold it to, a value can be right, but never known to be wrong.
    const bool agrees = holds_floats_ && float_verdict(offset, error) == Verdict::Pass;
    return agrees ? Verdict::Pass : Verdict::TooWide;
  }
  if (holds_floats_) return float_verdict(offset, error);
  const bool both_are_possible =
      bound > 0 && is_within_bound(actual_, offset) && is_within_bound(expected_, offset);
  return both_are_possible ? Verdict::NearTie : Verdict::Mismatch;
}

Verdict ElementJudge::float_verdict(int64_t offset, const ElementError& error) const {
  const double actual = actual_.number(offset);
  const double expected = expected_.number(offset);
  const auto passes_if = [&](bool holds) {
    return holds && std::isfinite(error.absolute) ? Verdict::Pass : Verdict::Mismatch;
  };
  switch (rule_) {
    case Rule::Auto: {
      if (meets_onnx(actual, expected)) return Verdict::Pass;
      const Verdict verdict = by_bound(offset, error.absolute);
      return verdict == Verdict::Pass ? Verdict::WithinRounding : verdict;
    }
    case Rule::Bound:
      if (reference_) return by_bound(offset, error.absolute);
      return meets_onnx(actual, expected) ? Verdict::NoBound : Verdict::Mismatch;
    case Rule::Ulp:
      return passes_if(error.ulps <= standard_.rule.ulps);
    case Rule::Xla:
      return passes_if(error.absolute < *allowed_error(offset));
    default:
      return passes_if(error.absolute <= *allowed_error(offset));
  }
}

Verdict ElementJudge::by_bound(int64_t offset, double difference) const {
  if (!reference_ || !is_within_bound(actual_, offset)) return Verdict::Mismatch;
  const double bound = reference_->error(offset);
  const double expected = expected_.number(offset);
  if (standard_.is_stored) {
    // Only a bound that exists, around a value that the stored one confirms, excuses anything.
    const bool is_confirmed =
        is_within_bound(expected_, offset) || meets_onnx(reference_->number(offset), expected);
    if (!is_confirmed || std::isinf(bound)) return Verdict::Mismatch;
  }
  if (std::isinf(bound) || std::isinf(difference)) return Verdict::TooWide;

  const double noise = std::max(1e-6, 2 * epsilon_);
  const double scale = std::max(std::abs(expected), typical_magnitude());
  const double trusted = std::max(1e-3, 4 * std::max(epsilon_, standard_.engine_epsilon));
  const bool is_telling = bound <= scale + noise && difference <= trusted * scale + noise;
  return is_telling ? Verdict::Pass : Verdict::TooWide;
}

bool ElementJudge::is_within_bound(const NumberReader& values, int64_t offset) const {
  const double bound = reference_->error(offset);
  // Strings have no distance, so any doubt about one is total.
  if (dtype_ == DType::String && bound > 0) return true;
  return distance_at(values, *reference_, offset) <= bound;
}

bool ElementJudge::meets_onnx(double value, double expected) const {
  const double difference = distance(value, expected);
  return difference == 0 ||
         (std::isfinite(difference) &&
          difference <= standard_.onnx_atol + standard_.onnx_rtol * std::abs(expected));
}

// An element that cancels to nearly nothing is measured against its neighbours.
double ElementJudge::typical_magnitude() const {
  if (typical_magnitude_) return *typical_magnitude_;
  constexpr int64_t kSamples = 1000;
  const Tensor& expected = expected_.tensor();
  std::vector<double> magnitudes;
  for (int64_t i = 0; i < expected.size(); i += expected.size() / kSamples | 1) {
    const double magnitude = std::abs(expected.number(i));
    if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
  }
  std::ranges::sort(magnitudes);
  return typical_magnitude_.emplace(magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 2]);
}

std::optional<double> ElementJudge::allowed_error(int64_t offset) const {
  if (!holds_floats_) return std::nullopt;
  const double magnitude = std::abs(expected_.number(offset));
  if (!std::isfinite(magnitude)) return 0;
  switch (rule_) {
    case Rule::Auto:
    case Rule::Onnx:
      return standard_.onnx_atol + standard_.onnx_rtol * magnitude;
    case Rule::Explicit:
      return standard_.rule.atol + standard_.rule.rtol * magnitude;
    case Rule::Xla:
      return kXlaTolerance * (std::fmax(magnitude, std::abs(actual_.number(offset))) + 1);
    case Rule::Exact:
      return 0;
    case Rule::Bound:
      if (reference_) return reference_->error(offset);
      break;
    case Rule::Ulp:
      break;
  }
  return std::nullopt;
}

}  // namespace conformance

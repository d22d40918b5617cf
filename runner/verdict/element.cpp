#include "runner/verdict/element.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "reference/core/require.h"
#include "runner/verdict/policy.h"

namespace conformance {
namespace {

using Rule = ToleranceRule::Kind;

constexpr double kXlaTolerance = 0.1;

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

// ONNX's absolute tolerance, unless that would admit nearly anything of the size of the values.
double slack_for(const Standard& standard) {
  const NumberReader values(standard.expected);
  double largest = 0;
  for (int64_t i = 0; i < standard.expected.size(); ++i) {
    if (std::isfinite(values.number(i))) largest = std::max(largest, std::abs(values.number(i)));
    if (standard.onnx_atol < kPolicy.most_slack * largest) return standard.onnx_atol;
  }
  return largest > 0 ? standard.onnx_rtol * largest : standard.onnx_atol;
}

}  // namespace

ElementJudge::ElementJudge(const Tensor& actual, const Standard& standard)
    : standard_(standard),
      actual_(actual),
      expected_(standard.expected),
      dtype_(actual.dtype()),
      holds_floats_(is_float(dtype_)),
      onnx_atol_(standard.onnx_atol),
      rule_(standard.rule.kind) {
  if (rule_ == Rule::Auto && !standard.is_stored) rule_ = Rule::Bound;
  for (const Tensor* other :
       {&standard.expected, standard.reference ? &*standard.reference : &actual}) {
    require<std::logic_error>(other->dtype() == dtype_ && other->size() == actual.size(),
                              "cannot compare {} with {}", describe(actual), describe(*other));
  }
  if (standard.reference) reference_.emplace(*standard.reference);
  if (!holds_floats_) return;
  if (dtype_ != DType::Float8E8M0) sign_bit_ = uint64_t{1} << (info(dtype_).bits - 1);
  trusted_error_ = kPolicy.trusted_relative_error(dtype_);
  if (rule_ == Rule::Auto) onnx_atol_ = slack_for(standard);
}

double distance_at(const NumberReader& a, const NumberReader& b, int64_t offset) {
  if (a.holds_floats()) return distance(a.number(offset), b.number(offset));
  if (a.tensor().dtype() != DType::String) {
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
  const Verdict verdict = standard_.calibration ? standard_.calibration->verdicts[offset]
                                                : uncalibrated_verdict(offset, error);
  return standard_.excuses_nothing && is_undecided(verdict) ? Verdict::Mismatch : verdict;
}

Verdict ElementJudge::uncalibrated_verdict(int64_t offset, const ElementError& error) const {
  const double bound = reference_ ? reference_->error(offset) : 0;
  if (std::isnan(bound)) return Verdict::Undefined;
  if (error.absolute == 0) return Verdict::Pass;
  if (standard_.is_one_draw || (reference_ && reference_->tensor().is_random())) {
    if (reference_ && std::isfinite(bound)) {
      if (!is_within_bound(actual_, offset)) return Verdict::Mismatch;
      return standard_.is_one_draw ? Verdict::TooWide : Verdict::Pass;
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
    // Only a bound around a value that the stored one confirms excuses anything.
    const bool is_confirmed =
        is_within_bound(expected_, offset) || meets_onnx(reference_->number(offset), expected);
    if (!is_confirmed) return Verdict::Mismatch;
  }
  if (std::isinf(bound) || std::isinf(difference)) return Verdict::TooWide;
  const double scale = scale_at(offset);
  // Zeros have no size to measure a slack against, so they keep ONNX's, as stored ones do.
  if (scale == 0 && difference <= standard_.onnx_atol) return Verdict::Pass;
  return bound <= scale && difference <= trusted_error_ * scale ? Verdict::Pass : Verdict::TooWide;
}

double ElementJudge::scale_at(int64_t offset) const {
  return std::max(std::abs(expected_.number(offset)), typical_magnitude());
}

bool ElementJudge::is_within_bound(const NumberReader& values, int64_t offset) const {
  const double bound = reference_->error(offset);
  // Strings have no distance, so any doubt about one is total.
  if (dtype_ == DType::String && bound > 0) return true;
  return distance_at(values, *reference_, offset) <= bound;
}

bool ElementJudge::meets_onnx(double value, double expected) const {
  const double difference = distance(value, expected);
  return difference == 0 || (std::isfinite(difference) &&
                             difference <= onnx_atol_ + standard_.onnx_rtol * std::abs(expected));
}

double ElementJudge::typical_magnitude() const {
  if (typical_magnitude_) return *typical_magnitude_;
  constexpr int64_t kSamples = 1000;
  const Tensor& expected = expected_.tensor();
  std::vector<double> magnitudes;
  for (int64_t i = 0; i < expected.size(); i += expected.size() / kSamples | 1) {
    const double magnitude = std::abs(expected.number(i));
    if (magnitude > 0 && std::isfinite(magnitude)) magnitudes.push_back(magnitude);
  }
  // The samples may have missed the few that are not zero.
  for (int64_t i = 0; magnitudes.empty() && i < expected.size(); ++i) {
    if (std::isnormal(expected.number(i))) magnitudes.push_back(std::abs(expected.number(i)));
  }
  std::ranges::sort(magnitudes);
  return typical_magnitude_.emplace(magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 2]);
}

std::optional<double> ElementJudge::allowed_error(int64_t offset) const {
  if (!holds_floats_) return std::nullopt;
  const double magnitude = std::abs(expected_.number(offset));
  if (!std::isfinite(magnitude)) return 0;
  if (standard_.calibration) {
    const double by_noise = standard_.calibration->allowed_errors[offset];
    const double allowed = std::fmin(by_noise, reference_->error(offset));
    if (rule_ != Rule::Auto) return allowed;
    return std::max(allowed, onnx_atol_ + standard_.onnx_rtol * magnitude);
  }
  switch (rule_) {
    case Rule::Auto:
    case Rule::Onnx:
      return onnx_atol_ + standard_.onnx_rtol * magnitude;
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

#pragma once

// The verdict on one element. docs/verdicts.md gives the reasons for these rules.

#include <optional>

#include "runner/compare/number_reader.h"
#include "runner/config/tolerance.h"

namespace conformance {

// From best to worst.
enum class Verdict {
  Undefined,  // the spec gives it no value
  Pass,
  WithinRounding,  // fails ONNX's tolerance, but rounding explains that
  NearTie,         // a whole number that rounding may tip either way
  TooWide,         // within a bound that is too wide to mean anything
  NoBound,         // the rule asks for a bound, and the reference gave none
  Mismatch,
};
inline constexpr int kVerdictCount = static_cast<int>(Verdict::Mismatch) + 1;

// What one output tensor is held to. The tensors have the type and shape of the actual one.
struct Standard {
  Tensor expected;
  bool is_stored = false;  // else `expected` is the reference's
  std::optional<Tensor> reference;
  ToleranceRule rule;
  double onnx_rtol = 1e-3;
  double onnx_atol = 1e-7;
  double engine_epsilon = 0;  // of a narrower format that the engine was asked to compute in
};

struct ElementError {
  double absolute = 0;  // infinite when only one of the two is finite
  double relative = 0;
  uint64_t ulps = 0;
};

class ElementJudge {
 public:
  // Both must outlive this.
  ElementJudge(const Tensor& actual, const Standard& standard);

  ElementError error(int64_t offset) const;
  Verdict verdict(int64_t offset, const ElementError& error) const;
  // The largest absolute error that the rule lets pass, where it has one.
  std::optional<double> allowed_error(int64_t offset) const;

 private:
  Verdict float_verdict(int64_t offset, const ElementError& error) const;
  Verdict by_bound(int64_t offset, double difference) const;
  double distance_at(const NumberReader& a, const NumberReader& b, int64_t offset) const;
  bool is_within_bound(const NumberReader& values, int64_t offset) const;
  bool meets_onnx(double value, double expected) const;
  double typical_magnitude() const;

  const Standard& standard_;
  NumberReader actual_;
  NumberReader expected_;
  std::optional<NumberReader> reference_;
  DType dtype_;
  bool holds_floats_;
  uint64_t sign_bit_ = 0;
  double epsilon_ = 0;
  ToleranceRule::Kind rule_;
  mutable std::optional<double> typical_magnitude_;
};

}  // namespace conformance

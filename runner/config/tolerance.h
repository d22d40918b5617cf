#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reference/core/dtype.h"
#include "support/text.h"

namespace conformance {

class JsonView;

struct ToleranceRule {
  enum class Kind { Auto, Onnx, Bound, Ulp, Exact, Xla, Explicit };

  Kind kind = Kind::Auto;
  uint64_t ulps = 0;
  double rtol = 0;
  double atol = 0;
};

// "auto", "onnx", "bound", "ulp:N", "exact", "xla" or "rtol=R,atol=A". Throws UsageError.
ToleranceRule parse_tolerance_rule(const std::string& text);

struct Tolerances {
  // Applies where all of its conditions that are set hold.
  struct Override {
    std::string op;
    DType dtype = DType::Undefined;
    std::string case_glob;
    ToleranceRule rule;
  };

  ToleranceRule rule;
  std::vector<Override> overrides;

  // The last override that applies wins.
  ToleranceRule rule_for(const std::string& case_name, const Strings& operators,
                         DType output) const;
};

Tolerances read_tolerances(const JsonView& json);

// From ONNX's name of a floating type to a number.
StringMap read_output_tolerance(const JsonView& json);

// "auto; ulp:4 for op Exp". The same text means the same verdicts.
std::string describe(const Tolerances& tolerances);

}  // namespace conformance

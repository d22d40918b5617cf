#include "runner/verdict/stored_outputs.h"

#include <cmath>

#include "runner/verdict/error_size.h"
#include "runner/verdict/policy.h"

namespace conformance {
namespace {

bool is_grossly_off(const Tensor& values, const Standard& standard) {
  ErrorSize size;
  bool is_beyond_slack = false;
  for (int64_t i = 0; i < values.size(); ++i) {
    if (std::isnan(standard.reference->error(i))) continue;
    const double expected = standard.expected.number(i);
    size.add(values.number(i), expected);
    is_beyond_slack =
        is_beyond_slack || !(std::abs(values.number(i) - expected) <= standard.onnx_atol);
  }
  return is_beyond_slack && size.relative_rms() > kPolicy.gross_error;
}

}  // namespace

bool misses_stored_output_grossly(const Tensor& actual, const Standard& standard) {
  return standard.is_stored && standard.reference && is_float(actual.dtype()) &&
         is_grossly_off(actual, standard) && !is_grossly_off(*standard.reference, standard);
}

}  // namespace conformance

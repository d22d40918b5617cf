#include <re2/re2.h>

#include "reference/ops/text/text.h"

namespace conformance {

Outputs regex_full_match(const Call& call) {
  const Tensor& x = call.tracked(0);
  const RE2 pattern(call.text("pattern"), RE2::Quiet);
  require(pattern.ok(), "the pattern is not valid RE2 syntax: {}", pattern.error());
  TensorBuilder y(DType::Bool, x.shape());
  for (int64_t i = 0; i < x.size(); ++i) {
    y.set_integer(i, RE2::FullMatch(x.string(i), pattern) ? 1 : 0, x.error(i));
  }
  return {std::move(y).finish()};
}

}  // namespace conformance

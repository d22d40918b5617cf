#pragma once

#include "reference/numeric/arithmetic.h"

namespace conformance {

// x after a Cast, which rounds only on the way to a coarser or unrelated type.
inline Real cast_to(Real x, Precision precision) {
  const bool is_widened = x.precision >= precision && precision <= Precision::Float32;
  return is_widened || x.precision == precision ? in_precision(x, precision)
                                                : rounded(x, precision);
}

}  // namespace conformance

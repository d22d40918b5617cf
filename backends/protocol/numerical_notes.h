#pragma once

#include "support/text.h"

namespace conformance::protocol {

// What an outcome's flags say of the arithmetic behind it. docs/cudnn.md gives the reasons.
struct NumericalNotes {
  explicit NumericalNotes(const Strings& flags);

  bool tf32 = false;
  // For Winograd and FFT: the error in units of roundoff * max |x| * sum |w|.
  int transform_growth = 0;
};

}  // namespace conformance::protocol

#pragma once

// What an engine says of its arithmetic, in its result's flags, and the wider bound that follows.
// docs/cudnn.md gives the reasons.

#include "reference/exec/registry.h"
#include "reports/report.h"

namespace conformance {

// TF32 keeps 10 bits of a float's mantissa, and the hardware may drop the rest unrounded.
inline constexpr double kTf32Epsilon = 0x1p-10;

struct NumericalNotes {
  explicit NumericalNotes(const Strings& flags);
  auto operator<=>(const NumericalNotes&) const = default;

  bool widen_bounds() const { return tf32 || transform_growth > 0; }
  // The reference with the same values, and wider bounds on convolutions and matrix products.
  Registry registry() const;

  bool tf32 = false;
  // For Winograd and FFT: the error in units of roundoff * max |x| * sum |w|.
  int transform_growth = 0;
};

}  // namespace conformance

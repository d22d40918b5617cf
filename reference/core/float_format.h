#pragma once

#include <cstdint>

namespace conformance {

// A binary floating-point format of at most 32 bits.
struct FloatFormat {
  enum class Specials {
    Ieee,          // infinities and NaNs
    NanOnly,       // FN: all ones is NaN
    UnsignedZero,  // FNUZ: the pattern of -0 is NaN
    None,          // every pattern is a finite number
    PowersOfTwo,   // E8M0: no sign and no zero; all ones is NaN
  };

  int exponent_bits;
  int mantissa_bits;
  int bias;
  Specials specials;

  double largest() const;
  double decode(uint32_t bits) const;

  // Rounds to nearest, ties to even (E8M0: ties up). A value too large, or infinite, becomes the
  // largest finite one if `saturate`, else an infinity or, where the format has none, NaN.
  uint32_t encode(double value, bool saturate = false) const;
};

}  // namespace conformance

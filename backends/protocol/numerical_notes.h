#pragma once

#include <string>
#include <vector>

namespace conformance::protocol {

// What an outcome's flags say of the arithmetic behind it. docs/cudnn.md gives the reasons.
struct NumericalNotes {
  explicit NumericalNotes(const std::vector<std::string>& flags);

  bool tf32 = false;
  // For Winograd and FFT: the error in units of roundoff * max |x| * sum |w|.
  int transform_growth = 0;
};

}  // namespace conformance::protocol

#pragma once

#include <string_view>

namespace conformance {

// A failure is only noted, so that the command still writes its files.
void print(std::string_view text);

// Says on stderr, and returns false, if some of what was printed was lost, as on a full disk.
// A reader that has left, as in `| head`, is no loss.
bool finish_printing();

}  // namespace conformance

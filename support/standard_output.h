#pragma once

#include "support/text.h"

namespace conformance {

// A failure is only noted, so that the command still writes its files.
void print(std::string_view text);
template <typename First, typename... Rest>
void print(fmt::format_string<const First&, const Rest&...> text, const First& first,
           const Rest&... rest) {
  print(fmt::format(text, first, rest...));
}

// Says on stderr, and returns false, if some of what was printed was lost, as on a full disk.
// A reader that has left, as in `| head`, is no loss.
bool finish_printing();

}  // namespace conformance

#pragma once

#include "support/errors.h"
#include "support/text.h"

namespace conformance {

template <typename Error, typename... Values>
[[noreturn]] void fail(fmt::format_string<const Values&...> message, const Values&... values) {
  throw Error(fmt::format(message, values...));
}

template <typename Error, typename... Values>
void require(bool holds, fmt::format_string<const Values&...> message, const Values&... values) {
  if (!holds) [[unlikely]] {
    fail<Error>(message, values...);
  }
}

// For a limit that users can raise. `setting` is a literal.
template <typename... Values>
void require_within(std::string_view setting, bool holds,
                    fmt::format_string<const Values&...> message, const Values&... values) {
  if (!holds) [[unlikely]] {
    throw LimitExceeded(fmt::format("{} (limits.{})", fmt::format(message, values...), setting),
                        setting);
  }
}

}  // namespace conformance

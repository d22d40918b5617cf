#pragma once

// Apart from errors.h, so that the installed headers need no fmt.

#include "reference/core/errors.h"
#include "support/require.h"

namespace conformance {

// With no error type, these state a rule of the spec. The interpreter adds the node's name and
// operator to the message.
template <typename Error = InvalidModel, typename... Values>
void fail(fmt::format_string<const Values&...> message, const Values&... values);
template <typename Error = InvalidModel, typename... Values>
void require(bool holds, fmt::format_string<const Values&...> message, const Values&... values);

}  // namespace conformance

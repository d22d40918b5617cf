#pragma once

// The input of the interpreter target: a model and its inputs in one file, framed as a message.

#include <optional>
#include <string>
#include <string_view>

#include "suites/loader.h"

namespace conformance::fuzz {

std::string pack_case(const std::string& model_bytes, const Values& inputs);

// A case of one data set, checked as one from a folder would be; nothing if it is refused.
std::optional<Case> unpack_case(std::string_view packed);

// Runs the first data set as the runner does. False if the run was refused or, unless
// `may_be_long`, stopped for its length.
bool run_case(const Case& test_case, bool may_be_long = false);

}  // namespace conformance::fuzz

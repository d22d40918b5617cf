#pragma once

// The limits as users name and set them. See docs/limits.md.

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace conformance {

// Holds as in "tensor_bytes=8e9,json_depth=200". It also carries the limits to the workers.
inline constexpr const char* kLimitsVariable = "CONFORMANCE_LIMITS";

// Nesting is followed by recursion, so no setting goes beyond what a thread's stack holds.
inline constexpr int64_t kDeepestSetting = 1000;

std::vector<std::string> limit_names();

// These change the whole process, so call them before any thread starts.
void reset_limits();
void set_limit(std::string_view name, int64_t value);
// Throws std::invalid_argument if the variable is malformed.
void read_limits_variable();

// The limits in force, as a value for the variable.
std::string limits_text();

// What the error says and, if it is about one of these limits, how to raise that.
std::string message_with_remedy(const std::exception& error);

}  // namespace conformance

#pragma once

#include <string>

#include "backends/protocol/messages.h"
#include "suites/loader.h"

namespace conformance {

// What a worker gets to see of a case, which is never its expected outputs.
protocol::Request make_request(const std::string& suite, const std::string& name,
                               const Case& test_case);

}  // namespace conformance

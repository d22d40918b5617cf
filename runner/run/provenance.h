#pragma once

// What really ran, and where.

#include <string>
#include <string_view>

#include "backends/protocol/messages.h"
#include "reports/results/report.h"
#include "runner/config/config.h"
#include "support/hash/sha256.h"

namespace conformance {

std::string_view tool_version();

bool is_read_by_an_engine(std::string_view variable);

Environment describe_environment();

// What the config says of a backend, without secrets.
BackendInfo describe_backend(const BackendConfig& backend, const Config& config);
BackendInfo describe_reference(const Config& config);

// Adds what the worker says of itself.
void add_identity(const protocol::Identity& identity, BackendInfo& info);
// Resolves links and hashes each file that is not listed yet.
void add_files(const Strings& paths, BackendInfo& info);

}  // namespace conformance

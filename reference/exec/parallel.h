#pragma once

#include <cstdint>
#include <functional>

namespace conformance {

// Covers [0, count) with calls of body(begin, end) on up to `threads` threads. Callers that run at
// once share the helpers. The chunks depend on `count` and `cost` alone. Rethrows the exception of
// the earliest chunk that failed.
void run_in_chunks(int64_t count, int64_t cost, int threads,
                   const std::function<void(int64_t begin, int64_t end)>& body);

}  // namespace conformance

#pragma once

#include "runner/expectations/expectations.h"

namespace conformance {

// The keys of the four lists of an iree-test-suites config.
const Strings& iree_list_keys();

// Those lists as expectations, with the meaning that IREE's own test suite gives them. `text` is
// that of the file, which only an update reads again.
std::unique_ptr<Expectations> iree_lists(const fs::path& path, std::string text);

}  // namespace conformance

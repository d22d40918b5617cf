#pragma once

#include "runner/expectations/expectations.h"

namespace conformance {

// The keys of the four lists of an iree-test-suites config.
const Strings& iree_list_keys();

// Those lists as expectations, with the meaning that IREE's own test suite gives them.
std::unique_ptr<Expectations> load_iree_lists(const fs::path& path);

}  // namespace conformance

#pragma once

// Opening the files of a small case takes longer than running it, so the build also writes the
// small cases of a suite into one file, FOLDER.pack. It is made of lists, in which each item is its
// length as a little-endian uint32, then its bytes:
//
//   the file   [cases]
//   cases      [name, case, name, case, ...], sorted by name
//   case       [model, inputs, outputs], or empty for one that is to be read from its folder

#include "suites/catalog.h"

namespace conformance {

// What find_cases gives for a built-in folder, by way of its pack if it has one.
std::vector<CaseRef> find_builtin_cases(const std::string& suite, const fs::path& folder);

}  // namespace conformance

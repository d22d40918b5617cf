#pragma once

#include <map>
#include <string>

#include "support/files.h"

namespace conformance {

// The .npy contents of an archive of numpy.savez or savez_compressed, by the names of the arrays.
// Throws FileError or LimitExceeded.
std::map<std::string, std::string> read_npz(const fs::path& path);

}  // namespace conformance

#pragma once

// How much of a run was judged, and how close the judged networks came, in words.

#include <string>
#include <vector>

#include "reports/results/digest.h"

namespace conformance {

// "3 of 5 results judged; not judged: 1 unsupported, 1 with no expected value"
std::string describe_coverage(const Digest& digest);

// "noise ratio 0.52, relative RMS error 8e-07, SNR 122 dB, cosine 1"; empty if it has none of them.
std::string describe_error_size(const OutputDiff& output);

// A header, then a row for each result of Digest::noisiest. Empty if there is none.
std::vector<Strings> noise_table(const Digest& digest);

}  // namespace conformance

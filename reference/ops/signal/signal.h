#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs blackman_window(const Call& call);
Outputs hamming_window(const Call& call);
Outputs hann_window(const Call& call);
Outputs mel_weight_matrix(const Call& call);

Outputs dft(const Call& call);
Outputs stft(const Call& call);

}  // namespace conformance

#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs gru(const Call& call);
Outputs lstm(const Call& call);
Outputs rnn(const Call& call);

}  // namespace conformance

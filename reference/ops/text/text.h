#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

Outputs regex_full_match(const Call& call);
Outputs string_concat(const Call& call);
Outputs string_normalizer(const Call& call);
Outputs string_split(const Call& call);
Outputs tf_idf_vectorizer(const Call& call);

}  // namespace conformance

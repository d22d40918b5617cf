#pragma once

#include "reference/ops/kernel.h"

namespace conformance {

// subgraphs.cpp
Outputs if_then_else(const Call& call);
Outputs loop(const Call& call);
Outputs sequence_map(const Call& call);

// scan.cpp
Outputs scan(const Call& call);
Outputs scan_8(const Call& call);

// containers.cpp
Outputs make_optional(const Call& call);
Outputs optional_get_element(const Call& call);
Outputs optional_has_element(const Call& call);
Outputs sequence_at(const Call& call);
Outputs sequence_construct(const Call& call);
Outputs sequence_empty(const Call& call);
Outputs sequence_erase(const Call& call);
Outputs sequence_insert(const Call& call);
Outputs sequence_length(const Call& call);
Outputs concat_from_sequence(const Call& call);
Outputs split_to_sequence(const Call& call);

}  // namespace conformance

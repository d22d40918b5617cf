#pragma once

#include <string>

#include "runner/gate/gate.h"

namespace conformance {

std::string gate_to_json(const GateOutcome& outcome);
std::string gate_to_text(const GateOutcome& outcome);
std::string gate_to_markdown(const GateOutcome& outcome);
// Exactly what blocks the gate fails.
std::string gate_to_junit(const GateOutcome& outcome);

}  // namespace conformance

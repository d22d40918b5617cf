#pragma once

#include <functional>

#include "reference/core/graph.h"
#include "support/text.h"

namespace conformance {

// Makes an input that has no file, or gives None. `others` holds None where one is still missing.
using InputMaker = std::function<Value(const ValueInfo& input, const Values& others)>;

// The graph's inputs from the NAME=FILE arguments of --input. The file of an input that has an
// initializer takes the initializer's place. Throws UsageError.
Values read_inputs(const Strings& assignments, Graph& graph, const InputMaker& make = {});

}  // namespace conformance

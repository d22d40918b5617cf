#pragma once

#include <functional>
#include <map>

#include "reference/core/graph.h"
#include "support/text.h"

namespace conformance {

// Makes an input that has no file, or gives None. `others` holds None where one is still missing.
using InputMaker = std::function<Value(const ValueInfo& input, const Values& others)>;

// By name: what reads a value, given the type that the graph declares for it.
using InputReader = std::function<Value(const Type& declared)>;
using InputReaders = std::map<std::string, InputReader>;

// Those that may be given: with an initializer or without.
Strings input_names(const Graph& graph);

// From the NAME=FILE arguments of --input. Throws UsageError.
InputReaders input_file_readers(const Strings& assignments, const Graph& graph);

// The graph's inputs, in its order. The value of an input that has an initializer takes the
// initializer's place. Throws UsageError.
Values bind_inputs(const InputReaders& given, Graph& graph, const InputMaker& make = {});

}  // namespace conformance

#pragma once

// The structure, types and shapes of outputs, apart from their elements.

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "reference/core/graph.h"

namespace conformance {

// Whether two values agree in all but their elements, or their items.
bool have_same_structure(const Value& a, const Value& b);

// The items of a container, each with what its name gains: "[0]", "[key]" or nothing.
std::vector<std::pair<std::string, Value>> labelled_items(const Value& container);

// Every tensor among a graph's outputs, by the name that a report gives it.
std::map<std::string, Tensor> tensors_by_name(const Graph& graph, const Values& outputs);

// How an output breaks the model's declaration, in words; empty if it does not. A symbolic
// dimension must have the length that it has in the inputs.
std::string declaration_violation(const Graph& graph, const Values& inputs, size_t output,
                                  const Value& value);

// Puts the outputs of nodes that may give any order, such as TopK with sorted=0, into the order
// that `like` has. Values and indices move together.
Values in_order_of(const Graph& graph, Values outputs, const Values& like);

}  // namespace conformance

#pragma once

// What a finding says of its cases.

#include <vector>

#include "reports/results/report.h"
#include "suites/loader.h"

namespace conformance {

// Those that are written, then the defaults of the rest.
std::vector<const Attribute*> attributes_in_force(const Node& node);

// Nothing for a graph, a tensor, a type or a long list.
Setting setting_of(const Attribute& attribute);

// Gives a result that belongs to a finding the attributes, input type and size of its case.
void add_case_traits(const Case& test_case, Result& result);

}  // namespace conformance

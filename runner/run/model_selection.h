#pragma once

#include <map>

#include "runner/run/selection.h"

namespace conformance {

// Adds the config's suites that are model files, each as one case, after all others have their
// names. Throws UsageError for inputs that do not fit, and if `overrides` have no model to go with.
void add_model_suites(const Config& config, const InputOptions& overrides, Selection& selection,
                      std::map<std::string, CaseList>& lists);

}  // namespace conformance

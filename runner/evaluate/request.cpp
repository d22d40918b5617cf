#include "runner/evaluate/request.h"

namespace conformance {

protocol::Request make_request(const std::string& suite, const std::string& name,
                               const Case& test_case) {
  protocol::Request request{.suite = suite,
                            .case_name = name,
                            .model = test_case.model_bytes,
                            .inputs = test_case.model.graph.inputs,
                            .outputs = test_case.model.graph.outputs};
  for (const DataSet& data_set : test_case.data_sets) {
    request.data_sets.push_back({data_set.name, data_set.inputs});
  }
  return request;
}

}  // namespace conformance

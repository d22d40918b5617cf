#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "reference/exec/call.h"

namespace conformance {

// The kernel of operators whose function body in ONNX is exact.
Outputs by_function_body(const Call& call);

// Which kernel runs which version of which operator. Names must outlive it.
class Registry {
 public:
  struct Entry {
    std::string_view domain;
    std::string_view op;
    int version;
    Kernel kernel;
  };

  // `versions` are the opsets that changed the operator. A later call replaces an earlier one.
  void add(std::string_view op, std::initializer_list<int> versions, Kernel kernel);
  void add(std::string_view domain, std::string_view op, std::initializer_list<int> versions,
           Kernel kernel);

  // Null if there is none.
  Kernel find(std::string_view domain, std::string_view op, int version) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;  // sorted
};

}  // namespace conformance

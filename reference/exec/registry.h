#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "reference/exec/call.h"
#include "reference/exec/traits.h"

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
    Traits traits;
  };

  // `versions` are the opsets that changed the operator. A later call replaces an earlier one.
  void add(std::string_view op, std::initializer_list<int> versions, Kernel kernel);
  void add(std::string_view domain, std::string_view op, std::initializer_list<int> versions,
           Kernel kernel);

  // For every version of operators that have been added.
  void set_traits(std::initializer_list<std::string_view> ops, const Traits& traits,
                  std::string_view domain = kDefaultDomain);

  // Null if there is none.
  Kernel find(std::string_view domain, std::string_view op, int version) const;
  // The defaults for a function, or an operator that is not here.
  const Traits& traits_of(const Node& node) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  const Entry* entry_for(std::string_view domain, std::string_view op, int version) const;

  std::vector<Entry> entries_;  // sorted
};

}  // namespace conformance

#pragma once

#include <functional>
#include <vector>

#include "suites/catalog.h"

namespace conformance {

// Cases by position. A generated suite describes each on demand, so that millions take little
// memory. Copies are cheap, and any thread may read.
class CaseList {
 public:
  struct Iterator {
    const CaseList* list;
    size_t position;

    CaseRef operator*() const { return (*list)[position]; }
    void operator++() { ++position; }
    bool operator==(const Iterator&) const = default;
  };

  CaseList() = default;
  explicit CaseList(std::vector<CaseRef> cases);
  CaseList(size_t size, std::function<CaseRef(size_t)> at);

  static CaseList joined(std::vector<CaseList> lists);

  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  CaseRef operator[](size_t position) const { return at_(position); }
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

  // `is_wanted` is asked once for each position, in order.
  CaseList only(const std::function<bool(size_t position)>& is_wanted) const;

 private:
  size_t size_ = 0;
  std::function<CaseRef(size_t)> at_;
};

}  // namespace conformance

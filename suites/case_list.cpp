#include "suites/case_list.h"

#include <cstdint>
#include <memory>
#include <utility>

namespace conformance {

CaseList::CaseList(std::vector<CaseRef> cases) : size_(cases.size()) {
  at_ = [all = std::make_shared<std::vector<CaseRef>>(std::move(cases))](size_t position) {
    return (*all)[position];
  };
}

CaseList::CaseList(size_t size, std::function<CaseRef(size_t)> at)
    : size_(size), at_(std::move(at)) {}

CaseList CaseList::joined(std::vector<CaseList> lists) {
  size_t size = 0;
  for (const CaseList& list : lists) size += list.size();
  return {size, [lists = std::move(lists)](size_t position) {
            auto list = lists.begin();
            for (; position >= list->size(); ++list) position -= list->size();
            return (*list)[position];
          }};
}

CaseList CaseList::only(const std::function<bool(size_t)>& is_wanted) const {
  const auto kept = std::make_shared<std::vector<uint32_t>>();
  for (size_t position = 0; position < size_; ++position) {
    if (is_wanted(position)) kept->push_back(position);
  }
  return {kept->size(), [kept, at = at_](size_t position) { return at((*kept)[position]); }};
}

}  // namespace conformance

#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>

#include "runner/run/case_runner.h"
#include "suites/case_list.h"

namespace conformance {

// Hands the cases of a run to its jobs. Small ones are begun several in a row, since each turn of
// an engine drives the loader and the reference out of the CPU's caches. They then wait for
// whichever job is free, so a slow case holds up no other.
class CaseQueue {
 public:
  struct Entry {
    size_t position;
    std::unique_ptr<BegunCase> begun;
  };

  explicit CaseQueue(const CaseList& cases) : cases_(cases) {}

  // Nothing once all are handed out. If it throws, the caller must stop() the queue.
  std::optional<Entry> take(const CaseRunner& runner);
  void stop();

 private:
  void begin_some(const CaseRunner& runner, std::unique_lock<std::mutex>& lock);

  const CaseList& cases_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> waiting_;
  size_t claimed_ = 0;
  size_t begun_ = 0;
  bool is_stopped_ = false;
};

}  // namespace conformance

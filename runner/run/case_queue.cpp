#include "runner/run/case_queue.h"

#include <utility>

#include "runner/evaluate/stopwatch.h"

namespace conformance {

std::optional<CaseQueue::Entry> CaseQueue::take(const CaseRunner& runner) {
  std::unique_lock lock(mutex_);
  if (waiting_.empty()) begin_some(runner, lock);
  // Another job may still be at the last cases, and at more than it can finish alone.
  changed_.wait(lock, [&] { return is_stopped_ || !waiting_.empty() || begun_ == cases_.size(); });
  if (is_stopped_ || waiting_.empty()) return std::nullopt;
  Entry entry = std::move(waiting_.front());
  waiting_.pop_front();
  return entry;
}

void CaseQueue::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
  changed_.notify_all();
}

void CaseQueue::begin_some(const CaseRunner& runner, std::unique_lock<std::mutex>& lock) {
  // A large case takes longer than this, so no more of those are held than there are jobs.
  constexpr double kMilliseconds = 10;
  const Stopwatch stopwatch;
  while (!is_stopped_ && claimed_ < cases_.size()) {
    const size_t position = claimed_++;
    lock.unlock();
    std::unique_ptr<BegunCase> begun = runner.begin(cases_[position]);
    lock.lock();
    waiting_.push_back({position, std::move(begun)});
    ++begun_;
    changed_.notify_all();
    if (stopwatch.milliseconds() >= kMilliseconds) return;
  }
}

}  // namespace conformance

#include "reference/exec/parallel.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace conformance {
namespace {

// Enough work to pay for starting a thread.
constexpr int64_t kChunkCost = 1 << 18;

// Of the whole process, so that N runs of N threads each start N - 1 helpers between them.
std::atomic<int> helper_count = 0;

bool take_helper(int threads) {
  for (int count = helper_count; count < threads - 1;) {
    if (helper_count.compare_exchange_weak(count, count + 1)) return true;
  }
  return false;
}

}  // namespace

void run_in_chunks(int64_t count, int64_t cost, int threads,
                   const std::function<void(int64_t, int64_t)>& body) {
  if (count <= 0) return;
  const int64_t chunk = std::max<int64_t>(kChunkCost / std::max<int64_t>(cost, 1), 1);
  if (count <= chunk) return body(0, count);

  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  std::exception_ptr failure;
  int64_t failed_at = count;
  const auto work = [&] {
    for (int64_t begin = next.fetch_add(chunk); begin < count; begin = next.fetch_add(chunk)) {
      try {
        body(begin, std::min(begin + chunk, count));
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (begin < failed_at) failure = std::current_exception();
        failed_at = std::min(failed_at, begin);
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (int64_t i = 1; i < threads && i * chunk < count && take_helper(threads); ++i) {
      helpers.emplace_back([&] {
        work();
        --helper_count;
      });
    }
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace conformance
